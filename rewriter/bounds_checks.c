/*
 * The fast way has one comparison for each group of accesses, and one branch for the whole region.
 * If any comparison fails, cold code has $judge_group look at each access. That code competes with
 * the kernel for the instruction cache, so it is kept to one call for each group.
 *
 * A bad store or atomic operation is skipped, by a bit in a register. A guard on each load would
 * cost much more, and keep the assembler from joining neighbours. So if a load is bad, its whole
 * group is redirected: to zeros, or to the start of the block's shared memory.
 */
#include "rewriter/bounds_checks.h"

#include "rewriter/groups.h"
#include "rewriter/runtime.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- The fast way ---- */

static unsigned bits_of(const struct group *group)
{
    return group->model.space == IN_SHARED ? 32 : 64;
}

static const char *new_address(struct output *output, const struct group *group)
{
    return new_register(output, width_of_bits(bits_of(group)));
}

/* The group gets a copy of its base, which the slow way may redirect. */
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

/* Computes the span of an access whose width is known only at run time. 0 means no access. */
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
        emit(output, "mov.u32 %s, %%laneid;\n", lane);
        emit(output, "setp.lt.u32 %s, %s, %u;\n", gives, lane, group->model.lanes);
        group->condition = both_conditions(output, group->condition, gives);
    }
    if (!has_fixed_width(&group->model))
        prepare_extent(output, region, group);
}

/* Also sets `fails` if the group's most strictly aligned member is misaligned. */
static void emit_alignment_test(struct output *output, const struct group *group, const char *fails)
{
    unsigned mask = group->model.alignment - 1;
    unsigned aligned = (unsigned)-group->model.address.offset & mask; /* the base's low bits */
    const char *low = new_register(output, BITS_32);
    emit(output, "cvt.u32.u%u %s, %s;\n", bits_of(group), low, group->address);
    emit(output, "and.b32 %s, %s, %u;\n", low, low, mask);
    emit(output, "setp.ne.or.u32 %s, %s, %u, %s;\n", fails, low, aligned, fails);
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
    emit(output, "add.s%u %s, %s, %" PRId64 ";\n", bits, offset, group->address, group->low);
    emit(output, "sub.s%u %s, %s, %s;\n", bits, offset, offset, bounds.start);
    /* NOLINTNEXTLINE: prepare() has set the bounds. */
    int64_t constant_size = strtoll(bounds.size, NULL, 10); /* 0 if it is in a register */
    if (!group->span && constant_size >= group->high - group->low) {
        /* The room cannot be negative, so one unsigned comparison covers both ends. */
        emit(output, "setp.gt.u%u %s, %s, %s;\n", bits, fails, offset, room);
    } else {
        emit(output, "setp.lt.s%u %s, %s, 0;\n", bits, fails, offset);
        emit(output, "setp.gt.or.s%u %s, %s, %s, %s;\n", bits, fails, offset, room, fails);
    }
    if (group->model.alignment > 1)
        emit_alignment_test(output, group, fails);
    return both_conditions(output, fails, group->condition);
}

/* ---- The slow way ---- */

/*
 * An atomic operation on a byte is done on the word around it, which may reach past the end of the
 * allocation. So only that word's first byte need be within bounds.
 */
static bool may_overhang(const struct access *access)
{
    return access->width == sizeof(uint32_t) && goes_with_atomic(access);
}

/* Adds the group's accesses to $members, and returns the index of the first row. */
static unsigned list_members(struct output *output, const struct checks *checks,
                             const struct group *group)
{
    const struct member *last = checks->members + checks->member_count - 1;
    while (last->group != group)
        last--;
    unsigned first = output->member_count;
    for (const struct member *member = checks->members; member <= last; member++) {
        if (member->group != group)
            continue;
        struct member_row row = {
            .offset = (int32_t)member->access.address.offset,
            .width = group->span ? 0 : member->access.width,
            .alignment = member->access.alignment,
            .reach = may_overhang(&member->access) ? 1 : 0,
            .site = member->site,
            .bit = group->is_redirected ? 1 : member->statement->skip_bit,
            .is_last = member == last,
        };
        runtime_add_member(output, row);
    }
    return first;
}

/* The new base leaves each member aligned, and none of them before the start of the zeros. */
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
    const char *judge = "$judge_group", *more_arguments = ", %table, 0";
    if (group->model.space == IN_GENERIC) {
        more_arguments = ", %table, %shadow";
    } else if (group->model.space == IN_SHARED) {
        judge = "$judge_shared_group";
        more_arguments = "";
    }
    emit(output, "mov.u32 %s, 0;\n", bad);
    emit(output, "%scall (%s), %s, (%s, %s, %s, %s, %u, %s, %%launch%s);\n",
         when(output, group->condition), bad, judge, group->address, group->bounds.start,
         group->bounds.size, group->bounds.tag, list_members(output, checks, group),
         group->span ? group->span : "0", more_arguments);
    if (group->is_redirected)
        emit_redirection(output, group, bad);
    else
        emit(output, "or.b32 %s, %s, %s;\n", skipped, skipped, bad);
}

static void emit_checks(struct output *output, struct checks *checks)
{
    const char *cold = new_label(output), *resume = new_label(output);
    const char *any_fails = new_register(output, PREDICATE);
    const char *skipped = new_register(output, BITS_32);
    struct group *end = checks->groups + checks->group_count;
    for (struct group *group = checks->groups; group < end; group++) {
        prepare(output, checks->region, group);
        const char *fails = emit_comparison(output, group);
        emit(output, "or.pred %s, %s, %s;\n", any_fails,
             group == checks->groups ? fails : any_fails, fails);
    }
    emit(output, "mov.u32 %s, 0;\n", skipped);
    emit(output, "@%s bra %s;\n", any_fails, cold);
    /* The kernel's end reports the use of tracked bounds, whose tags are always in registers. */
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

    for (size_t i = 0; i < checks->member_count; i++) {
        const struct member *member = &checks->members[i];
        if (member->group->is_redirected)
            member->statement->redirected = member->group->address;
        else
            member->statement->skipped = skipped;
    }
}

struct statement *check_region(struct output *output, const struct function *function,
                               struct statement *first)
{
    struct checks checks;
    struct statement *after_last = groups_gather(output, &checks, function, first);
    if (checks.member_count)
        emit_checks(output, &checks);
    return after_last;
}
