/*
 * Each thread counts in %time the barriers that it has passed, and $shadow_access compares that
 * with the cell of each word that it reaches. runtime.ptx has the rules.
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

/* A callee's own array is not. */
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
    /* In the last epoch, no two accesses are compared. */
    bool finds_races = output->request.races && synchronisation_is_modelled(syntax);
    output->keeps_time_in_memory = callees_have_barriers(syntax);
    if (output->keeps_time_in_memory)
        emit(output, ".local .align 4 .b8 $time[4];\nmov.u32 %%time, $time;\n");
    emit(output, ".local .align 4 .b8 $own_writes[4];\nmov.u32 %%own_writes, "
                 "$own_writes;\nst.local.u32 [%%own_writes], 0;\n");
    set_time(output, FORMAT(output, "%u", finds_races ? ONE_EPOCH : LAST_EPOCH), NULL);
    const char *lowest = new_register(output, BITS_32), *start = new_register(output, BITS_32);
    emit(output, "mov.u32 %s, %%shadow;\n", lowest);
    EACH(root, output->roots.all) {
        if ((*root)->origin.kind == FROM_SHARED && is_visible_to(syntax, (*root)->variable))
            emit(output, "mov.u32 %s, %s;\nmin.u32 %s, %s, %s;\n", start, (*root)->variable->alias,
                 lowest, lowest, start);
    }
    emit(output, "call $clear_shadow, (%s, %%shadow, %%thread);\nbar.sync 0;\n", lowest);
}

static void emit_tick(struct output *output, enum barrier barrier, const char *condition)
{
    const char *time = time_now(output), *next = new_register(output, BITS_32);
    if (barrier == BARRIER_OF_BLOCK)
        emit(output, "and.b32 %s, %s, %u;\nmin.u32 %s, %s, %u;\nadd.u32 %s, %s, %u;\n", next, time,
             LAST_EPOCH, next, next, LAST_EPOCH - ONE_EPOCH, next, next, ONE_EPOCH);
    else
        emit(output, "or.b32 %s, %s, %u;\n", next, time, LAST_TICK);
    if (barrier == BARRIER_OF_WARP) {
        const char *later = new_register(output, BITS_32);
        emit(output, "add.u32 %s, %s, %u;\nmin.u32 %s, %s, %s;\n", later, time, ONE_TICK, next,
             next, later);
    }
    if (barrier == BARRIER_OF_BLOCK)
        emit(output, "%sst.local.u32 [%%own_writes], 0;\n", when(output, condition));
    set_time(output, next, condition);
}

/* Both are mangled. The rest of the name does not count: it has the types of the parameters. */
static bool is_in_namespace(const char *function, const char *namespace)
{
    return strncmp(function + strspn(function, "_ZNK"), namespace, strlen(namespace)) == 0;
}

/* CUB computes with whole tiles, and cooperative groups keep counters that begin with any value. */
static bool is_in_library(const struct kernel_frame *frame)
{
    for (; frame; frame = frame->caller) {
        const char *file = frame->file ? frame->file : "",
                   *function = frame->function ? frame->function : "";
        if (strstr(file, "/cub/") || is_in_namespace(function, "3cub") ||
            is_in_namespace(function, "18cooperative_groups"))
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

/* Returns a word that is the same if the stored values are. */
static const char *emit_digest(struct output *output, const struct access *access)
{
    enum { MOST_ELEMENTS = 4 };
    struct tokens elements[MOST_ELEMENTS];
    const char *digest = new_register(output, BITS_32), *low = new_register(output, BITS_32);
    const char *high = new_register(output, BITS_32);
    emit(output, "mov.u32 %s, 0;\n", digest);
    size_t count =
        access->kind == SITE_WRITES ? operand_elements(access->value, elements, MOST_ELEMENTS) : 0;
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = operand_symbol(elements[i]);
        unsigned bits = symbol                      ? symbol->bits
                        : access->element_bits < 32 ? 32
                                                    : access->element_bits;
        if (width_of_bits(bits) == REGISTER_WIDTHS)
            continue;
        const char *whole = new_register(output, width_of_bits(bits));
        emit(output, "mov.b%u %s, %s;\ncvt.u32.u%u %s, %s;\n", bits, whole,
             tokens_text(output, elements[i]), bits, low, whole);
        if (access->element_bits == 64)
            emit(output, "mov.b64 {%s, %s}, %s;\nxor.b32 %s, %s, %s;\n", low, high, whole, low, low,
                 high);
        if (access->element_bits < 32)
            emit(output, "and.b32 %s, %s, %u;\n", low, low, (1U << access->element_bits) - 1);
        emit(output, "mad.lo.u32 %s, %s, 31, %s;\n", digest, digest, low);
    }
    return digest;
}

/* Returns the address in the space of shared memory, and narrows the condition to such addresses.
 */
static const char *emit_address(struct output *output, const struct statement *statement,
                                const struct access *access, const char **condition)
{
    const struct symbol *base = access->address.base;
    const char *address = new_register(output, BITS_32), *holds = new_register(output, PREDICATE);
    if (access->space == IN_GENERIC) {
        const char *wide = new_register(output, BITS_64);
        emit(output, "isspacep.shared %s, %s;\ncvta.to.shared.u64 %s, %s;\ncvt.u32.u64 %s, %s;\n",
             holds, base->alias, wide, base->alias, address, wide);
        *condition = both_conditions(output, *condition, holds);
    } else if (!is_register(base) || base->bits == 32) {
        emit(output, "mov.u32 %s, %s;\n", address, base->alias);
    } else {
        emit(output, "cvt.u32.u64 %s, %s;\n", address, base->alias);
    }
    if (statement->redirected && access->space == IN_SHARED) { /* a bad one is not noted */
        const char *stays = new_register(output, PREDICATE);
        emit(output, "setp.eq.u32 %s, %s, %s;\n", stays, address, statement->redirected);
        *condition = both_conditions(output, *condition, stays);
    }
    emit(output, "add.s32 %s, %s, %" PRId64 ";\n", address, address, access->address.offset);
    if (access->lanes) {
        const char *lane = new_register(output, BITS_32);
        emit(output, "and.b32 %s, %%thread, 31;\nsetp.lt.u32 %s, %s, %u;\n", lane, holds, lane,
             access->lanes);
        *condition = both_conditions(output, *condition, holds);
    }
    return address;
}

void shadow_before(struct output *output, const struct function *function,
                   const struct statement *statement, const char *condition)
{
    struct access accesses[MOST_ACCESSES];
    const struct access *access = accesses; /* a copy's target comes first */
    if (!accesses_of(statement, accesses) || !may_be_shared(access))
        return;
    if (barrier_of(statement))
        emit_tick(output, barrier_of(statement), condition);
    if (access->more_rows)
        return;
    /* The value for an atomic operation is often found by a plain load of the same address. */
    unsigned manner = access->width |
                      (goes_with_atomic(access) ? SITE_UPDATES : access->kind)
                          << MANNER_KIND_SHIFT |
                      output->sites[statement->site].shadow_number << MANNER_SITE_SHIFT |
                      (must_be_written(output, function, statement, access) ? MUST_BE_WRITTEN : 0);
    const char *address = emit_address(output, statement, access, &condition);
    const char *digest = emit_digest(output, access);
    const char *time = time_now(output);
    emit(output,
         "%scall $shadow_access, (%s, %u, %s, %s, %%own_writes, %%thread, %%shadow, %u, "
         "%%launch);\n",
         when(output, condition), address, manner, digest, time, statement->site);
}

void shadow_after(struct output *output, const struct statement *statement, const char *condition)
{
    if (barrier_of(statement))
        emit_tick(output, barrier_of(statement), condition);
}
