/*
 * Each word of shared memory has a cell in the shadow, which says who last used the word and when.
 * Each thread counts in %time the barriers that it has passed. Before each access it calls
 * $shadow_access, which compares that time with the cells and updates them. runtime.ptx has the
 * rules. This file emits the counting and the calls, and decides which reads must be of written
 * memory.
 */
#include "rewriter/shadow_checks.h"

#include "rewriter/accesses.h"
#include "rewriter/first_uses.h"
#include "rewriter/runtime.h"
#include "rewriter/synchronisation.h"

#include <inttypes.h>
#include <string.h>

static const char *time_now(struct output *output)
{
    if (!output->keeps_time_in_memory)
        return "%time";
    const char *time = new_register(output, BITS_32);
    emit(output, "ld.local.u32 %s, [%%time];\n", time);
    return time;
}

static void set_time(struct output *output, const char *time, const char *condition)
{
    emit(output, "%s%s, %s;\n", when(output, condition),
         output->keeps_time_in_memory ? "st.local.u32 [%time]" : "mov.b32 %time", time);
}

/* Whether the kernel's own code can name the array. It cannot name one that a callee declares. */
static bool is_visible_to(const struct kernel_syntax *syntax, const struct symbol *array)
{
    for (const struct function *callee = syntax->functions->next; callee; callee = callee->next) {
        EACH(variable, callee->variables) {
            if (*variable == array)
                return false;
        }
    }
    return array && array->is_used;
}

void shadow_begin(struct output *output, const struct kernel_syntax *syntax)
{
    /* The last epoch has no races, so a kernel that is not to be checked for them begins there. */
    bool finds_races = output->request.races && synchronisation_is_modelled(syntax);
    output->keeps_time_in_memory = callees_have_barriers(syntax);
    if (output->keeps_time_in_memory)
        emit(output, ".local .align 4 .b8 $time[4];\n"
                     "mov.u32 %%time, $time;\n");
    emit(output, ".local .align 4 .b8 $own_writes[4];\n"
                 "mov.u32 %%own_writes, $own_writes;\n"
                 "st.local.u32 [%%own_writes], 0;\n");
    set_time(output, FORMAT(output, "%u", finds_races ? ONE_EPOCH : LAST_EPOCH), NULL);
    const char *lowest = new_register(output, BITS_32), *start = new_register(output, BITS_32);
    emit(output, "mov.u32 %s, %%shadow;\n", lowest);
    EACH(root, output->roots.all) {
        if ((*root)->origin.kind == FROM_SHARED && is_visible_to(syntax, (*root)->variable)) {
            emit(output, "mov.u32 %s, %s;\n", start, (*root)->variable->alias);
            emit(output, "min.u32 %s, %s, %s;\n", lowest, lowest, start);
        }
    }
    emit(output, "call $clear_shadow, (%s, %%shadow, %%thread);\n", lowest);
    emit(output, "bar.sync 0;\n");
}

/*
 * A barrier of the block begins the next epoch, and one of the warp the next tick. Both counts stop
 * at their last values. A barrier of only some lanes goes to the last tick at once, since the
 * lanes' counts would no longer agree.
 */
static void emit_tick(struct output *output, enum barrier barrier, const char *condition)
{
    const char *time = time_now(output), *next = new_register(output, BITS_32);
    if (barrier == BARRIER_OF_BLOCK) {
        emit(output, "and.b32 %s, %s, %u;\n", next, time, LAST_EPOCH);
        emit(output, "min.u32 %s, %s, %u;\n", next, next, LAST_EPOCH - ONE_EPOCH);
        emit(output, "add.u32 %s, %s, %u;\n", next, next, ONE_EPOCH);
        emit(output, "%sst.local.u32 [%%own_writes], 0;\n", when(output, condition));
    } else {
        emit(output, "or.b32 %s, %s, %u;\n", next, time, LAST_TICK);
    }
    if (barrier == BARRIER_OF_WARP) {
        const char *later = new_register(output, BITS_32);
        emit(output, "add.u32 %s, %s, %u;\n", later, time, ONE_TICK);
        emit(output, "min.u32 %s, %s, %s;\n", next, next, later);
    }
    set_time(output, next, condition);
}

/* Both names are mangled. Only the start counts, since the rest has the parameters' types. */
static bool is_in_namespace(const char *function, const char *namespace)
{
    return strncmp(function + strspn(function, "_ZNK"), namespace, strlen(namespace)) == 0;
}

/*
 * Two libraries read unwritten shared memory on purpose. CUB computes with whole tiles, and
 * cooperative groups keep counters that may begin with any value.
 */
static bool is_in_library(const struct kernel_frame *frame)
{
    for (; frame; frame = frame->caller) {
        const char *file = frame->file ? frame->file : "";
        const char *function = frame->function ? frame->function : "";
        /* A static function's mangled name begins with another namespace, so files count too. */
        if (strstr(file, "/cub/") || strstr(file, "/cooperative_groups") ||
            is_in_namespace(function, "3cub") || is_in_namespace(function, "18cooperative_groups"))
            return true;
    }
    return false;
}

static bool must_be_written(const struct output *output, const struct function *function,
                            const struct statement *statement, const struct access *access)
{
    struct tokens first = {0};
    operand_elements(access->value, &first, 1);
    if (!output->request.initialisation || access->kind == SITE_WRITES ||
        is_in_library(output->sites[statement->site].frame))
        return false;
    if (access->kind == SITE_UPDATES)
        return output->sites[statement->site].array && !token_has(statement->opcode, "exch");
    return value_is_sure_to_count(function, statement, access, operand_symbol(first));
}

/* Returns a register with a hash of the stored value. Writes of one value do not race. */
static const char *emit_digest(struct output *output, const struct access *access)
{
    enum { MOST_SHARED_ELEMENTS = 4 };
    struct tokens elements[MOST_SHARED_ELEMENTS];
    const char *digest = new_register(output, BITS_32), *low = new_register(output, BITS_32);
    const char *high = new_register(output, BITS_32);
    emit(output, "mov.u32 %s, 0;\n", digest);
    if (access->kind != SITE_WRITES)
        return digest;
    size_t count = operand_elements(access->value, elements, MOST_SHARED_ELEMENTS);
    unsigned bits_of_constant = access->element_bits < 32 ? 32 : access->element_bits;
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = operand_symbol(elements[i]);
        unsigned bits = symbol ? symbol->bits : bits_of_constant;
        if (width_of_bits(bits) == REGISTER_WIDTHS)
            continue;
        const char *whole = new_register(output, width_of_bits(bits));
        emit(output, "mov.b%u %s, %s;\n", bits, whole, tokens_text(output, elements[i]));
        emit(output, "cvt.u32.u%u %s, %s;\n", bits, low, whole);
        if (access->element_bits == 64) {
            emit(output, "mov.b64 {%s, %s}, %s;\n", low, high, whole);
            emit(output, "xor.b32 %s, %s, %s;\n", low, low, high);
        }
        if (access->element_bits < 32)
            emit(output, "and.b32 %s, %s, %u;\n", low, low, (1U << access->element_bits) - 1);
        emit(output, "mad.lo.u32 %s, %s, 31, %s;\n", digest, digest, low);
    }
    return digest;
}

/*
 * Returns the access's address in the space of shared memory. Narrows the condition to the threads
 * that really reach it.
 */
static const char *emit_address(struct output *output, const struct statement *statement,
                                const struct access *access, const char **condition)
{
    const struct symbol *base = access->address.base;
    const char *address = new_register(output, BITS_32), *holds = new_register(output, PREDICATE);
    if (access->space == IN_GENERIC) {
        const char *wide = new_register(output, BITS_64);
        emit(output, "isspacep.shared %s, %s;\n", holds, base->alias);
        emit(output, "cvta.to.shared.u64 %s, %s;\n", wide, base->alias);
        emit(output, "cvt.u32.u64 %s, %s;\n", address, wide);
        *condition = both_conditions(output, *condition, holds);
    } else if (!is_register(base) || base->bits == 32) {
        emit(output, "mov.u32 %s, %s;\n", address, base->alias);
    } else {
        emit(output, "cvt.u32.u64 %s, %s;\n", address, base->alias);
    }
    /* A load that was redirected has been reported already, and must not mark the shadow. */
    if (statement->redirected && access->space == IN_SHARED) {
        const char *stays = new_register(output, PREDICATE);
        emit(output, "setp.eq.u32 %s, %s, %s;\n", stays, address, statement->redirected);
        *condition = both_conditions(output, *condition, stays);
    }
    emit(output, "add.s32 %s, %s, %" PRId64 ";\n", address, address, access->address.offset);
    if (access->lanes) {
        const char *lane = new_register(output, BITS_32);
        emit(output, "and.b32 %s, %%thread, %d;\n", lane, WARP_SIZE - 1);
        emit(output, "setp.lt.u32 %s, %s, %u;\n", holds, lane, access->lanes);
        *condition = both_conditions(output, *condition, holds);
    }
    return address;
}

/*
 * A plain load often looks at a word before an atomic operation on it, which is no race. Without
 * optimisation the two are in different functions, so there a minimum or maximum counts as a read.
 */
static enum site_access kind_for_races(const struct function *function,
                                       const struct statement *statement,
                                       const struct access *access)
{
    if (function->item->unit->is_unoptimised &&
        (token_has(statement->opcode, "min") || token_has(statement->opcode, "max")))
        return SITE_READS;
    return goes_with_atomic(access) ? SITE_UPDATES : access->kind;
}

void shadow_before(struct output *output, const struct function *function,
                   const struct statement *statement, const char *condition)
{
    struct access accesses[MOST_ACCESSES];
    const struct access *access = accesses; /* of cp.async, the target */
    if (!accesses_of(statement, accesses) || !may_be_shared(access))
        return;
    /* A matrix load or store is a barrier of its warp, both before and after its access. */
    if (barrier_of(statement))
        emit_tick(output, barrier_of(statement), condition);
    if (access->more_rows)
        return;
    enum site_access kind = kind_for_races(function, statement, access);
    unsigned manner = access->width | kind << MANNER_KIND_SHIFT |
                      output->sites[statement->site].shadow_number << MANNER_SITE_SHIFT;
    if (must_be_written(output, function, statement, access))
        manner |= MUST_BE_WRITTEN;
    const char *address = emit_address(output, statement, access, &condition);
    const char *digest = emit_digest(output, access);
    const char *time = time_now(output);
    emit(output, "%s", when(output, condition));
    emit(output,
         "call $shadow_access, (%s, %u, %s, %s, %%own_writes, %%thread, %%shadow, %u, %%launch);\n",
         address, manner, digest, time, statement->site);
}

void shadow_after(struct output *output, const struct statement *statement, const char *condition)
{
    if (barrier_of(statement))
        emit_tick(output, barrier_of(statement), condition);
}
