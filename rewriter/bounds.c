/*
 * Where the bounds of an address come from depends on what origins.c has found out about it:
 *
 *  - A pointer argument has its bounds in the launch_header, where the host has put them.
 *  - A variable of the program has them in the module's check_constants.
 *  - A shared or local array has its address, and the size that it was declared with.
 *  - A varying register has three more registers, its companions, which hold the bounds of a
 *    generic address. Each instruction that writes the register is followed by code that sets them:
 *    from the operand that it derives from, or by $look_up for a pointer that was loaded from
 *    memory.
 *  - Any other address has empty bounds. So each access takes the slow way, which asks the table.
 */
#include "rewriter/bounds.h"

#include <inttypes.h>

static struct run_time_bounds empty_bounds(struct output *output)
{
    return (struct run_time_bounds){"0", "0",
                                    FORMAT(output, "%d", NO_ORIGIN << BOUNDS_ORIGIN_SHIFT)};
}

static const char *strict_tag(struct output *output, const struct root *root)
{
    return FORMAT(output, "%u", root->index << BOUNDS_ORIGIN_SHIFT | BOUNDS_ARE_STRICT);
}

/* Emits an instruction whose result goes to a new register, and returns that register. */
static const char *computed(struct output *output, enum register_width width, const char *opcode,
                            const char *operand)
{
    const char *result = new_register(output, width);
    emit(output, "%s %s, %s;\n", opcode, result, operand);
    return result;
}

/* Loads the struct bounds that lies at an offset in a parameter. */
static struct run_time_bounds loaded_bounds(struct output *output, const char *parameter, size_t at)
{
#define FIELD(name) FORMAT(output, "[%s+%zu]", parameter, at + offsetof(struct bounds, name))
    struct run_time_bounds bounds;
    bounds.start = computed(output, BITS_64, "ld.param.u64", FIELD(start));
    bounds.size = computed(output, BITS_64, "ld.param.u64", FIELD(size));
    bounds.tag = computed(output, BITS_32, "ld.param.u32", FIELD(tag));
    return bounds;
#undef FIELD
}

static struct run_time_bounds argument_bounds(struct output *output, const struct root *root)
{
    return loaded_bounds(output, "$header", offsetof(struct launch_header, bounds[root->slot]));
}

static struct run_time_bounds shared_bounds(struct output *output, const struct root *root)
{
    const struct symbol *array = root->variable;
    if (!array)
        return (struct run_time_bounds){"%window", "%window_size", strict_tag(output, root)};
    const char *start = computed(output, BITS_32, "mov.u32", array->alias);
    const char *size = array->size ? FORMAT(output, "%" PRIu64, array->size) : "%shared_bytes";
    return (struct run_time_bounds){start, size, strict_tag(output, root)};
}

static const char *widened(struct output *output, const char *operand)
{
    return computed(output, BITS_64, "cvt.u64.u32", computed(output, BITS_32, "mov.u32", operand));
}

/* The bounds of a root for an address of 64 bits. */
static struct run_time_bounds wide_bounds(struct output *output, const struct root *root,
                                          bool is_generic)
{
    const struct symbol *variable = root->variable;
    if (root->origin.kind == FROM_ARGUMENT)
        return argument_bounds(output, root);
    if (root->origin.kind == FROM_SHARED) {
        struct run_time_bounds bounds = shared_bounds(output, root);
        bounds.start = computed(output, BITS_64, "cvta.shared.u64", widened(output, bounds.start));
        bounds.size = widened(output, bounds.size);
        return bounds;
    }
    struct run_time_bounds bounds = {computed(output, BITS_64, "mov.u64", variable->alias),
                                     FORMAT(output, "%" PRIu64, variable->size),
                                     strict_tag(output, root)};
    if (variable->variable >= 0) {
        size_t at = offsetof(struct check_constants, variables[variable->variable].size);
        bounds.size = computed(output, BITS_64, "ld.const.u64",
                               FORMAT(output, "[" CHECK_CONSTANTS "+%zu]", at));
    }
    if (root->origin.kind == FROM_LOCAL && is_generic)
        bounds.start = computed(output, BITS_64, "cvta.local.u64", bounds.start);
    return bounds;
}

bool has_companions(const struct symbol *symbol)
{
    return is_register(symbol) && symbol->bits == 64 && symbol->holds.kind == HOLDS_VARYING;
}

static struct run_time_bounds companions_of(struct output *output, const struct symbol *symbol)
{
    return (struct run_time_bounds){FORMAT(output, "%s_start", symbol->alias),
                                    FORMAT(output, "%s_size", symbol->alias),
                                    FORMAT(output, "%s_tag", symbol->alias)};
}

struct run_time_bounds bounds_of(struct output *output, const struct symbol *symbol,
                                 enum ptx_space space)
{
    struct provenance value = provenance_of(symbol);
    const struct root *root = value.kind == HOLDS_ROOTED ? value.root : NULL;
    if (space == IN_SHARED)
        return shared_bounds(
            output, root && root->origin.kind == FROM_SHARED ? root : output->roots.all_shared);
    if (root)
        return wide_bounds(output, root, space == IN_GENERIC);
    return has_companions(symbol) ? companions_of(output, symbol) : empty_bounds(output);
}

void bounds_declare_companions(struct output *output, const struct symbol *symbol)
{
    if (!has_companions(symbol))
        return;
    struct run_time_bounds companions = companions_of(output, symbol);
    emit(output, ".reg .b64 %s, %s;\n", companions.start, companions.size);
    emit(output, ".reg .b32 %s;\n", companions.tag);
}

/* ---- Companions ---- */

static struct run_time_bounds look_up(struct output *output, const struct symbol *pointer)
{
    const char *found = new_label(output);
    emit(output, ".param .align 8 .b8 %s[%zu];\n", found, sizeof(struct bounds));
    emit(output, "call (%s), $look_up, (%s, %%table, %%shared_bytes);\n", found, pointer->alias);
    return loaded_bounds(output, found, 0);
}

static const char *chosen(struct output *output, enum register_width width, const char *first,
                          const char *second, const char *choice)
{
    return computed(output, width, width == BITS_64 ? "selp.b64" : "selp.b32",
                    FORMAT(output, "%s, %s, %s", first, second, choice));
}

/* The bounds of the value that the instruction has written to the register. */
static struct run_time_bounds new_bounds(struct output *output, const struct statement *statement,
                                         const struct symbol *target)
{
    if (loads_pointer(statement, target)) {
        const struct root *root = loaded_root(&output->roots, statement, target);
        return root ? argument_bounds(output, root) : look_up(output, target);
    }
    struct derivation from = derivation_of(statement);
    if (from.how != DERIVES_CHOICE)
        return bounds_of(output, derivation_source(from), IN_GENERIC);
    struct run_time_bounds first = bounds_of(output, from.first, IN_GENERIC);
    struct run_time_bounds second = bounds_of(output, from.second, IN_GENERIC);
    const char *choice = tokens_text(output, statement->operands[3]);
    first.start = chosen(output, BITS_64, first.start, second.start, choice);
    first.size = chosen(output, BITS_64, first.size, second.size, choice);
    first.tag = chosen(output, BITS_32, first.tag, second.tag, choice);
    return first;
}

void bounds_follow(struct output *output, const struct statement *statement)
{
    EACH(token, statement->written) {
        if (!has_companions(token->symbol))
            continue;
        const char *past = statement->guard ? new_label(output) : NULL;
        if (past)
            emit(output, "@%s%s bra %s;\n", statement->guard_is_negated ? "" : "!",
                 statement->guard->alias, past);
        struct run_time_bounds from = new_bounds(output, statement, token->symbol);
        struct run_time_bounds to = companions_of(output, token->symbol);
        emit(output, "mov.b64 %s, %s;\n", to.start, from.start);
        emit(output, "mov.b64 %s, %s;\n", to.size, from.size);
        emit(output, "mov.b32 %s, %s;\n", to.tag, from.tag);
        if (past)
            emit(output, "%s:\n", past);
    }
}
