/*
 * The accesses of a region that differ only by a constant offset are a group, and one comparison
 * covers a group. If any comparison fails, cold code has $judge_group look at each access. That
 * code lies in the way of the rest in the instruction cache, so it is kept to one call for each
 * group.
 *
 * A bad store or atomic operation is skipped, by a bit in a register. A guard on each load would
 * cost much more, and keep the assembler from joining neighbours. So if a load is bad, its whole
 * group is redirected: to zeros, or to the start of the block's shared memory.
 */
#include "rewriter/bounds_checks.h"

#include "rewriter/accesses.h"
#include "rewriter/bounds.h"
#include "rewriter/regions.h"
#include "rewriter/runtime.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_GROUPS = 12,
    MOST_SKIPPED = 32,
    MOST_MEMBERS = 256,
    WARP_SIZE = 32,
    LARGEST_ALIGNMENT = 128
};

struct group {
    struct access model; /* the member with the strictest alignment */
    struct early_value *base, *guard, *extent;
    bool guard_is_negated, is_redirected;
    int64_t low, high; /* the offsets of the first byte, and of that after the last */

    /* Operands, once it has been emitted. */
    const char *address, *condition, *span;
    struct run_time_bounds bounds;
};

struct member {
    struct statement *statement;
    struct access access;
    struct group *group;
    unsigned site;
};

struct checks {
    struct region region;
    struct group groups[MOST_GROUPS];
    struct member members[MOST_MEMBERS];
    size_t group_count, member_count;
    unsigned skipped_count;
};

/* ---- Groups ---- */

/* The operand that says how far the access reaches, if one does. */
static struct tokens extent_of(const struct access *access)
{
    return access->more_rows ? access->stride : access->source_size;
}

static bool has_fixed_width(const struct access *access)
{
    return !access->more_rows && !access->source_size.count;
}

static bool needs_check(const struct access *access)
{
    struct address at = address_in_variable(access->address);
    if (at.base &&
        (at.base->space == IN_PARAMETER ||
         (has_fixed_width(access) && at.offset >= 0 && at.offset % access->alignment == 0 &&
          (uint64_t)at.offset + access->width <= at.base->size)))
        return false;
    /* Only a function's own frame has known bounds. */
    struct provenance value = provenance_of(access->address.base);
    return access->space != IN_LOCAL ||
           (value.kind == HOLDS_ROOTED && value.root->origin.kind == FROM_LOCAL);
}

static struct group group_of_one(struct output *output, struct region region,
                                 const struct statement *statement, const struct access *access)
{
    struct symbol *extent = operand_symbol(extent_of(access));
    return (struct group){
        .model = *access,
        .base = region_value(output, region, access->address.base),
        .guard = statement->guard ? region_value(output, region, statement->guard) : NULL,
        .extent = extent ? region_value(output, region, extent) : NULL,
        .guard_is_negated = statement->guard_is_negated,
        .is_redirected = access->lanes || (access->kind == SITE_READS && access->value.count &&
                                           access->space != IN_LOCAL),
        .low = access->address.offset,
        .high = access->address.offset + access->width};
}

static bool is_known_early(const struct group *group)
{
    return group->base->is_known && group->base->bounded_by &&
           (!group->guard || group->guard->is_known) && (!group->extent || group->extent->is_known);
}

static bool can_merge(const struct group *a, const struct group *b)
{
    unsigned looser =
        a->model.alignment < b->model.alignment ? a->model.alignment : b->model.alignment;
    int64_t low = a->low < b->low ? a->low : b->low, high = a->high > b->high ? a->high : b->high;
    return high - low <= ZERO_BYTES - LARGEST_ALIGNMENT && a->base == b->base &&
           a->guard == b->guard && a->guard_is_negated == b->guard_is_negated &&
           a->is_redirected == b->is_redirected && a->model.space == b->model.space &&
           a->model.lanes == b->model.lanes && has_fixed_width(&a->model) &&
           has_fixed_width(&b->model) &&
           (a->model.address.offset - b->model.address.offset) % looser == 0;
}

static struct group *join_group(struct checks *checks, const struct group *single)
{
    struct group *group = checks->groups;
    while (group < checks->groups + checks->group_count && !can_merge(group, single))
        group++;
    if (group == checks->groups + checks->group_count)
        checks->groups[checks->group_count++] = *single;
    group->low = single->low < group->low ? single->low : group->low;
    group->high = single->high > group->high ? single->high : group->high;
    if (single->model.alignment > group->model.alignment)
        group->model = single->model;
    return group;
}

/* False if the statement has to begin the next region. */
static bool take_statement(struct output *output, struct checks *checks,
                           struct statement *statement)
{
    struct access accesses[MOST_ACCESSES];
    struct group singles[MOST_ACCESSES];
    size_t count = accesses_of(statement, accesses);
    for (size_t i = 0; i < count; i++) {
        singles[i] = group_of_one(output, checks->region, statement, &accesses[i]);
        if (needs_check(&accesses[i]) && !is_known_early(&singles[i]))
            return false;
    }
    if (checks->group_count + count > MOST_GROUPS || checks->member_count + count > MOST_MEMBERS ||
        (count && checks->skipped_count == MOST_SKIPPED))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!needs_check(&accesses[i]))
            continue;
        checks->members[checks->member_count++] = (struct member){
            statement, accesses[i], join_group(checks, &singles[i]), statement->site + (unsigned)i};
        if (!singles[i].is_redirected && !statement->skip_bit)
            statement->skip_bit = 1U << checks->skipped_count++;
    }
    return true;
}

/* ---- The fast way ---- */

static unsigned bits_of(const struct group *group)
{
    return group->model.space == IN_SHARED ? 32 : 64;
}

static const char *new_address(struct output *output, const struct group *group)
{
    return new_register(output, width_of_bits(bits_of(group)));
}

static void prepare_address(struct output *output, struct region region, struct group *group)
{
    const struct symbol *base = group->base->symbol;
    const char *name = region_compute(output, region, group->base);
    group->address = new_address(output, group);
    if (is_register(base) && base->bits != bits_of(group))
        emit(output, "cvt.u%u.u%u %s, %s;\n", bits_of(group), base->bits, group->address, name);
    else
        emit(output, "mov.u%u %s, %s;\n", bits_of(group), group->address, name);
}

/* Sets the span of an access whose width is known only at run time. An empty one is no access. */
static void prepare_extent(struct output *output, struct region region, struct group *group)
{
    const struct access *access = &group->model;
    const char *span = new_register(output, BITS_32), *is_some = new_register(output, PREDICATE);
    const char *extent = group->extent ? region_compute(output, region, group->extent)
                                       : tokens_text(output, extent_of(access));
    unsigned element = access->element_bits / 8;
    if (access->more_rows && !*extent)
        emit(output, "mov.u32 %s, %u;\n", span, (access->more_rows + 1) * access->width);
    else if (access->more_rows)
        emit(output, "mad.lo.u32 %s, %s, %u, %u;\n", span, extent, access->more_rows * element,
             access->width);
    else if (group->extent && group->extent->symbol->bits == 1)
        emit(output, "selp.u32 %s, 0, %u, %s;\n", span, access->width, extent);
    else
        emit(output, "mov.u32 %s, %s;\n", span, extent);
    emit(output, "setp.ne.u32 %s, %s, 0;\n", is_some, span);
    group->span = span;
    group->condition = both_conditions(output, group->condition, is_some);
}

static void prepare(struct output *output, struct region region, struct group *group)
{
    prepare_address(output, region, group);
    group->bounds = bounds_of(output, group->base->bounded_by, group->model.space);
    if (group->guard)
        group->condition = condition_of(output, region_compute(output, region, group->guard),
                                        group->guard_is_negated);
    if (group->model.lanes && group->model.lanes < WARP_SIZE) {
        const char *lane = new_register(output, BITS_32), *gives = new_register(output, PREDICATE);
        emit(output, "mov.u32 %s, %%laneid;\nsetp.lt.u32 %s, %s, %u;\n", lane, gives, lane,
             group->model.lanes);
        group->condition = both_conditions(output, group->condition, gives);
    }
    if (!has_fixed_width(&group->model))
        prepare_extent(output, region, group);
}

/* Returns a predicate that holds if the group would leave the bounds, or is misaligned. */
static const char *emit_comparison(struct output *output, const struct group *group)
{
    struct run_time_bounds bounds = group->bounds;
    unsigned bits = bits_of(group);
    const char *room = new_address(output, group), *offset = new_address(output, group);
    const char *fails = new_register(output, PREDICATE);
    if (group->span)
        emit(output, "cvt.u%u.u32 %s, %s;\n", bits, room, group->span);
    else
        emit(output, "mov.s%u %s, %" PRId64 ";\n", bits, room, group->high - group->low);
    /* The room, which is the same for all threads, is the last offset at which the group fits. */
    emit(output, "sub.s%u %s, %s, %s;\n", bits, room, bounds.size, room);
    emit(output, "add.s%u %s, %s, %" PRId64 ";\nsub.s%u %s, %s, %s;\n", bits, offset,
         group->address, group->low, bits, offset, offset, bounds.start);
    /* A size that is a register reads as 0. NOLINTNEXTLINE: prepare() has set the bounds. */
    if (!group->span && strtoll(bounds.size, NULL, 10) >= group->high - group->low)
        emit(output, "setp.gt.u%u %s, %s, %s;\n", bits, fails, offset, room);
    else /* the room may be negative */
        emit(output, "setp.lt.s%u %s, %s, 0;\nsetp.gt.or.s%u %s, %s, %s, %s;\n", bits, fails,
             offset, bits, fails, offset, room, fails);
    unsigned mask = group->model.alignment - 1;
    if (mask) {
        const char *low = new_register(output, BITS_32);
        emit(output, "cvt.u32.u%u %s, %s;\nand.b32 %s, %s, %u;\nsetp.ne.or.u32 %s, %s, %u, %s;\n",
             bits, low, group->address, low, low, mask, fails, low,
             (unsigned)-group->model.address.offset & mask, fails);
    }
    return both_conditions(output, fails, group->condition);
}

/* ---- The slow way ---- */

/* A word is the least that an atomic operation takes, so one on a last byte reaches past it. */
static bool may_overhang(const struct access *access)
{
    return access->width == 4 && goes_with_atomic(access);
}

/* Returns the index of the first row. */
static unsigned list_members(struct output *output, const struct checks *checks,
                             const struct group *group)
{
    const struct member *last = checks->members + checks->member_count - 1;
    while (last->group != group)
        last--;
    unsigned first = output->member_count;
    for (const struct member *member = checks->members; member <= last; member++) {
        if (member->group == group)
            runtime_add_member(
                output,
                (struct member_row){.offset = (int32_t)member->access.address.offset,
                                    .width = group->span ? 0 : member->access.width,
                                    .alignment = member->access.alignment,
                                    .reach = may_overhang(&member->access),
                                    .site = member->site,
                                    .bit = group->is_redirected ? 1 : member->statement->skip_bit,
                                    .is_last = member == last});
    }
    return first;
}

static void emit_redirection(struct output *output, const struct group *group, const char *bad)
{
    const char *is_bad = new_register(output, PREDICATE);
    int64_t anchor = group->model.address.offset, step = group->model.alignment;
    int64_t shift = (anchor - group->low + step - 1) / step * step - anchor;
    emit(output, "setp.ne.u32 %s, %s, 0;\n", is_bad, bad);
    if (group->model.space == IN_SHARED)
        emit(output, "@%s add.s32 %s, %%window, %" PRId64 ";\n", is_bad, group->address, shift);
    else
        emit(output, "@%s add.s64 %s, %%state, %" PRId64 ";\n", is_bad, group->address,
             shift + (int64_t)offsetof(struct check_state, zeros));
}

static void emit_judgement(struct output *output, const struct checks *checks,
                           const struct group *group, const char *skipped)
{
    const char *bad = new_register(output, BITS_32);
    bool is_shared = group->model.space == IN_SHARED;
    emit(output, "mov.u32 %s, 0;\n%scall (%s), %s, (%s, %s, %s, %s, %u, %s, %%launch%s);\n", bad,
         when(output, group->condition), bad, is_shared ? "$judge_shared_group" : "$judge_group",
         group->address, group->bounds.start, group->bounds.size, group->bounds.tag,
         list_members(output, checks, group), group->span ? group->span : "0",
         is_shared                          ? ""
         : group->model.space == IN_GENERIC ? ", %table, %shadow"
                                            : ", %table, 0");
    if (group->is_redirected)
        emit_redirection(output, group, bad);
    else
        emit(output, "or.b32 %s, %s, %s;\n", skipped, skipped, bad);
}

static void emit_checks(struct output *output, struct checks *checks)
{
    const char *cold = new_label(output), *resume = new_label(output);
    const char *any_fails = new_register(output, PREDICATE),
               *skipped = new_register(output, BITS_32);
    struct group *end = checks->groups + checks->group_count;
    for (struct group *group = checks->groups; group < end; group++) {
        prepare(output, checks->region, group);
        const char *fails = emit_comparison(output, group);
        emit(output, "or.pred %s, %s, %s;\n", any_fails,
             group == checks->groups ? fails : any_fails, fails);
    }
    emit(output, "mov.u32 %s, 0;\n@%s bra %s;\n", skipped, any_fails, cold);
    for (const struct group *group = checks->groups; group < end; group++)
        if (group->bounds.tag[0] == '%') /* NOLINT: prepare() has set the bounds */
            emit(output, "%sor.b32 %%used, %%used, %s;\n", when(output, group->condition),
                 group->bounds.tag);
    emit(output, "%s:\n", resume);

    output->to = &output->cold;
    emit(output, "%s:\n", cold);
    for (const struct group *group = checks->groups; group < end; group++)
        emit_judgement(output, checks, group, skipped);
    emit(output, "bra %s;\n", resume);
    output->to = &output->body;

    for (struct member *member = checks->members; member < checks->members + checks->member_count;
         member++) {
        if (member->group->is_redirected)
            member->statement->redirected = member->group->address;
        else
            member->statement->skipped = skipped;
    }
}

struct statement *check_region(struct output *output, const struct function *function,
                               struct statement *first)
{
    struct checks checks; /* its arrays are too large to clear for each statement */
    checks.region = (struct region){function, first};
    checks.group_count = checks.member_count = checks.skipped_count = 0;
    struct statement *next = first, *end = function->statements.items + function->statements.count;
    struct statement *after_last = first + 1;
    for (size_t taken = 0;
         next < end && !ends_region(next) && take_statement(output, &checks, next); next++) {
        if (!checks.member_count)
            break;
        after_last = checks.member_count > taken ? next + 1 : after_last;
        taken = checks.member_count;
        region_pass(output, checks.region, next);
    }
    if (checks.member_count)
        emit_checks(output, &checks);
    return after_last;
}
