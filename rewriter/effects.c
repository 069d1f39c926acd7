/*
 * One walk over the instructions finds three kinds of facts about each pointer argument.
 *
 *  - The argument is read, written or updated if an access is rooted in it.
 *  - It escapes if it is used for anything but an access, a comparison, or another address with the
 *    same root. The kernel may then do more with it than is known.
 *  - The grid's first thread is sure to read or write the very byte that it points to. For that,
 *    only multiples of thread and block indices may have been added to the pointer, since those are
 *    0 for the first thread. And no branch or guard may keep that thread from the access, other
 *    than a test such as `index < count`.
 *
 * The host accuses a launch on the strength of the last fact, so any doubt leaves that one unset.
 */
#include "rewriter/effects.h"

#include "rewriter/accesses.h"

/* Returns the argument in which the register is rooted, or NULL. */
static struct kernel_origin *argument_in(const struct symbol *symbol)
{
    struct provenance value = provenance_of(symbol);
    bool is_one = value.kind == HOLDS_ROOTED && value.root->origin.kind == FROM_ARGUMENT;
    return is_one ? &value.root->origin : NULL;
}

/* Whether the operand may be other than 0 for the first thread. A constant factor does no harm. */
static bool is_offset(struct tokens operand, bool may_be_constant)
{
    const struct symbol *symbol = operand_symbol(operand);
    int64_t number = 0;
    if (!operand.count || symbol)
        return symbol && (!is_register(symbol) || symbol->is_offset_by_data);
    if (operand_number(operand, &number))
        return number && !may_be_constant;
    return !token_begins_any(operand.items, "%tid %ctaid %ntid %nctaid");
}

static bool makes_offset(const struct statement *statement, const struct symbol *target)
{
    const struct token *opcode = statement->opcode;
    if (loads_pointer(statement, target))
        return !argument_in(target);
    bool scales = token_begins_any(opcode, "mul mad shl and");
    if (!scales && !token_begins_any(opcode, "mov cvt cvta add or"))
        return true;
    return is_offset(statement->operands[1], scales) || is_offset(statement->operands[2], scales) ||
           is_offset(statement->operands[3], false);
}

/* Marks each register that may hold more than an argument plus multiples of indices. */
static void mark_offsets(const struct function *kernel)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        EACH(statement, kernel->statements) {
            EACH(token, statement->written) {
                struct symbol *target = token->symbol;
                if (is_register(target) && !target->is_offset_by_data &&
                    makes_offset(statement, target))
                    has_changed = target->is_offset_by_data = true;
            }
        }
    }
}

static void note_access(const struct access *access, bool first_runs_it,
                        struct checked_kernel *description)
{
    struct kernel_origin *origin = argument_in(access->address.base);
    description->has_other_addresses |=
        access->space <= IN_GLOBAL && provenance_of(access->address.base).kind != HOLDS_ROOTED;
    if (!origin)
        return;
    /* A pointer to which no index is added usually leads to a flag, which is seldom written. */
    const struct symbol *base = access->address.base;
    bool is_first = first_runs_it && !access->address.offset && !base->is_offset_by_data &&
                    token_begins_any(base->definition->opcode, "add mad");
    origin->reads |= access->kind != SITE_WRITES;
    origin->writes |= access->kind != SITE_READS;
    origin->updates |= access->kind == SITE_UPDATES;
    origin->reads_first |= is_first && access->kind == SITE_READS;
    origin->writes_first |= is_first && access->kind == SITE_WRITES;
}

static void note_escapes(const struct statement *statement, bool is_access)
{
    if (token_begins(statement->opcode, "setp"))
        return;
    const struct kernel_origin *result = argument_in(operand_symbol(statement->written));
    for (size_t i = first_source(statement); i < MOST_OPERANDS; i++) {
        if (is_access && operand_address(statement->operands[i]).base)
            continue;
        EACH(token, statement->operands[i]) {
            struct kernel_origin *origin = argument_in(token->symbol);
            if (origin && origin != result)
                origin->escapes = true;
        }
    }
}

/* Whether the register holds an argument that is a number. */
static bool is_count(const struct symbol *symbol)
{
    if (!is_register(symbol) || symbol->definition_count != 1)
        return false;
    if (token_begins(symbol->definition->opcode, "cvt"))
        symbol = operand_symbol(symbol->definition->operands[1]);
    return is_register(symbol) && symbol->definition_count == 1 &&
           token_begins(symbol->definition->opcode, "ld.param");
}

static bool is_index(const struct symbol *symbol)
{
    return is_register(symbol) && !symbol->is_offset_by_data;
}

enum first_thread { FIRST_RUNS_IT, FIRST_SKIPS_IT, FIRST_MAY_DO_EITHER };

/*
 * Only a guard that compares the thread's index with a count is understood. The first thread's
 * index is taken to be below the count.
 */
static enum first_thread first_thread_at(const struct statement *statement)
{
    if (!statement->guard)
        return FIRST_RUNS_IT;
    const struct statement *test = statement->guard->definition;
    if (statement->guard->definition_count != 1 || test->operands[3].count ||
        !operand_symbol(test->written))
        return FIRST_MAY_DO_EITHER;
    const struct symbol *left = operand_symbol(test->operands[1]);
    const struct symbol *right = operand_symbol(test->operands[2]);
    bool is_less = token_begins_any(test->opcode, "setp.lt setp.le");
    bool index_is_left = is_index(left) && is_count(right);
    if (!(is_less || token_begins_any(test->opcode, "setp.gt setp.ge")) ||
        !(index_is_left || (is_count(left) && is_index(right))))
        return FIRST_MAY_DO_EITHER;
    return (is_less == index_is_left) != statement->guard_is_negated ? FIRST_RUNS_IT
                                                                     : FIRST_SKIPS_IT;
}

void effects_find(const struct kernel_syntax *syntax, struct checked_kernel *description)
{
    const struct function *kernel = syntax->functions;
    for (size_t i = 0; i < kernel->arguments.count && i < MOST_NAMED_ARGUMENTS; i++)
        description->untouched_arguments |= (uint64_t)!kernel->arguments.items[i]->is_used << i;
    mark_offsets(kernel);
    bool first_gets_here = true;
    for (const struct function *function = kernel; function; function = function->next) {
        EACH(statement, function->statements) {
            struct access accesses[MOST_ACCESSES];
            size_t count = accesses_of(statement, accesses);
            for (size_t i = 0; i < count; i++)
                note_access(&accesses[i],
                            first_gets_here && first_thread_at(statement) == FIRST_RUNS_IT,
                            description);
            if (token_begins_any(statement->opcode, "bra brx ret exit"))
                first_gets_here &= first_thread_at(statement) == FIRST_SKIPS_IT;
            note_escapes(statement, count);
            description->has_other_addresses |= has_unknown_access(statement);
        }
    }
}
