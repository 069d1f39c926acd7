/*
 * PTX has no types for pointers, so this first works out which 64-bit values are pointers:
 *
 *  1. Forwards, a register may be a pointer if it derives from a load of 64 bits. It surely is one
 *     if it derives from a variable, from a conversion of spaces, or from a parameter marked .ptr.
 *  2. Backwards from each access, its address is followed through the instructions that made it. At
 *     a sum, the way leads to the only operand that may be a pointer, or else to the only sure one.
 *     A load that is reached so has loaded a pointer. That makes more operands sure, so both steps
 *     are taken twice.
 *
 * Then origins flow forwards from those loads and from variables, until nothing changes. The order
 * of instructions is ignored. A register that always derives from one argument or variable is
 * rooted there. One that may derive from several, or from a pointer in memory, is varying: the
 * checks give it companions that carry its bounds at run time. The distance between two origins can
 * lead anywhere, so whatever is computed from one is unclear.
 */
#include "rewriter/origins.h"

#include "rewriter/accesses.h"

struct tracer {
    struct workspace *workspace;
    struct roots roots;
    bool has_changed;
};

static bool is_integer(const struct token *opcode)
{
    return !token_has(opcode, "f32") && !token_has(opcode, "f64") && token_type_bits(opcode) >= 32;
}

/*
 * An `and` with a negative mask aligns an address, and a `mad` adds a product to one, so both count
 * as copies. So does a conversion to 32 bits, though is_too_wide drops a global address there.
 */
struct derivation derivation_of(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    struct symbol *first = operand_symbol(statement->operands[1]);
    struct symbol *second = operand_symbol(statement->operands[2]);
    int64_t mask = 0;
    if (!operand_symbol(statement->written) || !is_integer(opcode) || token_has(opcode, "cc"))
        return (struct derivation){DERIVES_NOT};
    if (token_begins_any(opcode, "mov cvta cvt.u32.u64 cvt.u64.u32"))
        return (struct derivation){DERIVES_COPY, first};
    if (token_begins(opcode, "and") && operand_number(statement->operands[2], &mask) &&
        (token_type_bits(opcode) == 64 ? mask < 0 : (int32_t)mask < 0))
        return (struct derivation){DERIVES_COPY, first};
    if (token_begins_any(opcode, "mad.lo mad.wide"))
        return (struct derivation){DERIVES_COPY, operand_symbol(statement->operands[3])};
    if (token_begins(opcode, "selp"))
        return (struct derivation){DERIVES_CHOICE, first, second};
    if (token_begins_any(opcode, "add or xor"))
        return (struct derivation){DERIVES_SUM, first, second};
    if (token_begins(opcode, "sub"))
        return (struct derivation){DERIVES_DIFFERENCE, first, second};
    return (struct derivation){DERIVES_NOT};
}

/* ---- Which values are pointers ---- */

static bool may_be_pointer(const struct symbol *symbol)
{
    return is_variable(symbol) || (symbol && symbol->may_be_pointer);
}

static bool is_pointer(const struct symbol *symbol)
{
    return is_variable(symbol) || (symbol && symbol->is_pointer);
}

static void set(struct tracer *tracer, bool *flag, bool condition)
{
    tracer->has_changed |= condition && !*flag;
    *flag |= condition;
}

static bool loads_words(const struct statement *statement)
{
    return token_begins_any(statement->opcode, "ld ldu") && is_integer(statement->opcode) &&
           token_type_bits(statement->opcode) == 64;
}

bool loads_pointer(const struct statement *statement, const struct symbol *target)
{
    return loads_words(statement) && is_register(target) && target->bits == 64 &&
           target->is_address;
}

/* Step 1, forwards. */
static void mark_pointers(struct tracer *tracer, const struct statement *statement)
{
    if (loads_words(statement)) {
        const struct symbol *source = operand_address(statement->operands[1]).base;
        bool is_declared = is_variable(source) && source->is_pointer;
        EACH(token, statement->written) {
            if (is_register(token->symbol)) {
                set(tracer, &token->symbol->may_be_pointer, true);
                set(tracer, &token->symbol->is_pointer, is_declared || token->symbol->is_address);
            }
        }
    }
    struct derivation from = derivation_of(statement);
    struct symbol *target = operand_symbol(statement->written);
    if (from.how == DERIVES_NOT)
        return;
    bool converts = token_begins(statement->opcode, "cvta");
    bool both_count = from.how != DERIVES_DIFFERENCE;
    if (!both_count && is_pointer(from.second))
        return;
    set(tracer, &target->may_be_pointer,
        converts || may_be_pointer(from.first) || (both_count && may_be_pointer(from.second)));
    set(tracer, &target->is_pointer,
        converts || is_pointer(from.first) || (both_count && is_pointer(from.second)));
}

static void mark_address(struct tracer *tracer, struct symbol *symbol)
{
    if (is_register(symbol))
        set(tracer, &symbol->is_address, true);
}

/* Step 2, backwards. */
static void mark_addresses(struct tracer *tracer, const struct statement *statement)
{
    struct access accesses[MOST_ACCESSES];
    for (size_t i = accesses_of(statement, accesses); i-- > 0;)
        mark_address(tracer, accesses[i].address.base);
    struct derivation from = derivation_of(statement);
    if (from.how == DERIVES_NOT || !(operand_symbol(statement->written)->is_address ||
                                     token_begins(statement->opcode, "cvta")))
        return;
    bool is_sum = from.how == DERIVES_SUM;
    if (!is_sum || !may_be_pointer(from.second) || is_pointer(from.first))
        mark_address(tracer, may_be_pointer(from.first) ? from.first : NULL);
    if (from.how == DERIVES_CHOICE ||
        (is_sum && (!may_be_pointer(from.first) || is_pointer(from.second))))
        mark_address(tracer, may_be_pointer(from.second) ? from.second : NULL);
}

/* ---- Origins ---- */

static struct root *new_root(struct tracer *tracer, struct kernel_origin origin)
{
    struct root *root = NEW(tracer->workspace, struct root);
    *root = (struct root){.origin = origin, .index = (unsigned)tracer->roots.all.count};
    if (root->index == NO_ORIGIN)
        give_up(tracer->workspace, OBSTACLE_CONSTRUCT);
    return *GROW(tracer->workspace, tracer->roots.all) = root;
}

static void give_root(struct tracer *tracer, struct symbol *variable)
{
    if (!is_variable(variable) || variable->space == IN_PARAMETER)
        return;
    struct kernel_origin origin = {
        .kind = variable->space == IN_SHARED  ? FROM_SHARED
                : variable->space == IN_LOCAL ? FROM_LOCAL
                                              : FROM_VARIABLE,
        .name = workspace_text(tracer->workspace, variable->name.text, variable->name.length)};
    variable->root = new_root(tracer, origin);
    variable->root->variable = variable;
}

/* Returns the place among the arguments that the register is loaded from. Its base may be NULL. */
static struct address argument_loaded(const struct statement *statement,
                                      const struct symbol *target)
{
    struct address at = address_in_variable(operand_address(statement->operands[1]));
    EACH(token, statement->written) {
        if (token->symbol == target)
            break;
        at.offset += token_is(token, ",") ? (int64_t)sizeof(uint64_t) : 0;
    }
    bool is_one = at.base && at.base->argument >= 0 && at.offset >= 0 &&
                  (uint64_t)at.offset + sizeof(uint64_t) <= at.base->size;
    return is_one ? at : (struct address){0};
}

static struct name key_of(struct address at)
{
    return name_of_number((uintptr_t)at.base->argument << 32 | (uint32_t)at.offset);
}

struct root *loaded_root(const struct roots *roots, const struct statement *statement,
                         const struct symbol *target)
{
    struct address at = argument_loaded(statement, target);
    return at.base ? dictionary_find(&roots->of_arguments, key_of(at)) : NULL;
}

/*
 * Finds or makes the root of a pointer argument. Returns NULL for any other pointer, or if there
 * are too many. The kernel then looks the pointer up at run time.
 */
static struct root *argument_root(struct tracer *tracer, const struct statement *statement,
                                  const struct symbol *target)
{
    struct address at = argument_loaded(statement, target);
    struct root *root = loaded_root(&tracer->roots, statement, target);
    if (root || !at.base || tracer->roots.argument_count == MOST_ARGUMENT_ORIGINS)
        return root;
    root = new_root(tracer, (struct kernel_origin){.kind = FROM_ARGUMENT,
                                                   .argument = (unsigned)at.base->argument,
                                                   .offset = (unsigned)at.offset});
    root->slot = tracer->roots.argument_count++;
    dictionary_set(tracer->workspace, &tracer->roots.of_arguments, key_of(at), root);
    return root;
}

struct provenance provenance_of(const struct symbol *symbol)
{
    if (is_register(symbol))
        return symbol->holds;
    if (is_variable(symbol))
        return (struct provenance){symbol->root ? HOLDS_ROOTED : HOLDS_UNCLEAR, symbol->root};
    return (struct provenance){HOLDS_NUMBER};
}

/* What a register holds if it may have either value. */
static struct provenance join(struct provenance a, struct provenance b)
{
    if (a.kind == HOLDS_NOTHING_YET || b.kind == HOLDS_UNCLEAR)
        return b;
    if (b.kind == HOLDS_NOTHING_YET || a.kind == HOLDS_UNCLEAR ||
        (a.kind == b.kind && a.root == b.root))
        return a;
    return (struct provenance){HOLDS_VARYING};
}

static void assign(struct tracer *tracer, struct symbol *target, struct provenance value)
{
    struct provenance joined = join(target->holds, value);
    tracer->has_changed |= joined.kind != target->holds.kind;
    target->holds = joined;
}

static bool is_traced(struct provenance value)
{
    return value.kind == HOLDS_ROOTED || value.kind == HOLDS_VARYING;
}

struct symbol *derivation_source(struct derivation from)
{
    if (from.how == DERIVES_NOT || from.how == DERIVES_CHOICE)
        return NULL;
    bool first = is_traced(provenance_of(from.first));
    bool second = is_traced(provenance_of(from.second));
    if (first != second && (first || from.how == DERIVES_SUM))
        return first ? from.first : from.second;
    return NULL;
}

static struct provenance evaluate(struct derivation from)
{
    struct provenance a = provenance_of(from.first), b = provenance_of(from.second);
    if (from.how == DERIVES_CHOICE)
        return join(a, b);
    if (a.kind == HOLDS_NOTHING_YET || b.kind == HOLDS_NOTHING_YET)
        return (struct provenance){HOLDS_NOTHING_YET};
    if (b.kind == HOLDS_NUMBER)
        return a;
    if (a.kind == HOLDS_NUMBER && from.how == DERIVES_SUM)
        return b;
    bool is_offset = from.how == DERIVES_DIFFERENCE && a.kind == HOLDS_ROOTED && a.root == b.root;
    return (struct provenance){is_offset ? HOLDS_NUMBER : HOLDS_UNCLEAR};
}

static void trace_load(struct tracer *tracer, const struct statement *statement)
{
    EACH(token, statement->written) {
        struct provenance value = {HOLDS_NUMBER};
        if (loads_pointer(statement, token->symbol)) {
            value.root = argument_root(tracer, statement, token->symbol);
            value.kind = value.root ? HOLDS_ROOTED : HOLDS_VARYING;
        }
        if (is_register(token->symbol))
            assign(tracer, token->symbol, value);
    }
}

/*
 * Whether the result is unclear. A distance between origins is still one after it is scaled, and a
 * pointer that is negated or scaled may be a part of one.
 */
static bool spreads_doubt(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    if (!token_begins_any(opcode, "neg not shl shr mul mad div and min max") || !is_integer(opcode))
        return false;
    for (size_t i = 1; i < MOST_OPERANDS; i++) {
        struct provenance source = provenance_of(operand_symbol(statement->operands[i]));
        bool is_factor = token_begins(opcode, "mad") && i < 3;
        if (source.kind == HOLDS_UNCLEAR ||
            (is_traced(source) &&
             (is_factor || token_begins_any(opcode, "neg not shl shr mul div min max"))))
            return true;
    }
    return false;
}

/* Only shared and local addresses fit into 32 bits. The low half of any other is a number. */
static bool is_too_wide(struct provenance value, const struct symbol *target)
{
    return target->bits < 64 && value.kind == HOLDS_ROOTED &&
           value.root->origin.kind <= FROM_VARIABLE;
}

static void trace(struct tracer *tracer, const struct statement *statement)
{
    if (loads_words(statement)) {
        trace_load(tracer, statement);
        return;
    }
    struct derivation from = derivation_of(statement);
    struct provenance value = {HOLDS_NUMBER};
    if (spreads_doubt(statement))
        value.kind = HOLDS_UNCLEAR;
    else if (from.how != DERIVES_NOT)
        value = evaluate(from);
    EACH(token, statement->written) {
        if (is_register(token->symbol))
            assign(tracer, token->symbol,
                   is_too_wide(value, token->symbol) ? (struct provenance){HOLDS_NUMBER} : value);
    }
}

/* Visits all statements again and again, until a whole pass changes nothing. */
static void settle(struct tracer *tracer, const struct function *function, bool backwards,
                   void (*visit)(struct tracer *, const struct statement *))
{
    size_t count = function->statements.count;
    do {
        tracer->has_changed = false;
        for (size_t i = 0; i < count; i++)
            visit(tracer, &function->statements.items[backwards ? count - 1 - i : i]);
    } while (tracer->has_changed);
}

struct roots origins_trace(struct workspace *workspace, struct kernel_syntax *syntax)
{
    struct tracer tracer = {workspace};
    tracer.roots.all_shared = new_root(&tracer, (struct kernel_origin){.kind = FROM_SHARED});
    EACH(global, syntax->globals) {
        give_root(&tracer, *global);
    }
    for (const struct function *each = syntax->functions; each; each = each->next) {
        EACH(variable, each->variables) {
            give_root(&tracer, *variable);
        }
        for (int round = 0; round < 2; round++) {
            settle(&tracer, each, false, mark_pointers);
            settle(&tracer, each, true, mark_addresses);
        }
        settle(&tracer, each, false, trace);
    }
    return tracer.roots;
}
