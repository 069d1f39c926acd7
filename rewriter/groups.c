/*
 * A region takes one statement after the other, until it meets a branch, is full, or meets an
 * access whose address or guard cannot be computed at its start. It ends with its last access.
 */
#include "rewriter/groups.h"

enum { MOST_SKIPPED = 32 }; /* one bit of a register for each */
enum { LARGEST_ALIGNMENT = 128 };

/* Whether a constant address is known to be aligned and within its variable. */
static bool lies_within(const struct access *access, struct address at)
{
    return has_fixed_width(access) && at.offset >= 0 && at.offset % access->alignment == 0 &&
           (uint64_t)at.offset + access->width <= at.base->size;
}

static bool needs_check(const struct access *access)
{
    struct address at = address_in_variable(access->address);
    if (at.base && (at.base->space == IN_PARAMETER || lies_within(access, at)))
        return false;
    /* Only a function's own frame has known bounds. */
    struct provenance value = provenance_of(access->address.base);
    return access->space != IN_LOCAL ||
           (value.kind == HOLDS_ROOTED && value.root->origin.kind == FROM_LOCAL);
}

/*
 * A guard on each load of a tile would cost the assembler minutes in an unrolled matrix product. A
 * tile in global memory gets one all the same, since its rows may lie too far apart for the zeros.
 */
static bool is_redirected(const struct access *access)
{
    if (access->lanes)
        return true;
    return access->kind == SITE_READS &&
           (access->more_rows ? access->space == IN_SHARED
                              : access->value.count && access->space != IN_LOCAL);
}

static struct group group_of_one(struct output *output, struct region region,
                                 const struct statement *statement, const struct access *access)
{
    struct symbol *extent = operand_symbol(extent_of(access));
    return (struct group){.model = *access,
                          .base = region_value(output, region, access->address.base),
                          .guard = statement->guard ? region_value(output, region, statement->guard)
                                                    : NULL,
                          .extent = extent ? region_value(output, region, extent) : NULL,
                          .guard_is_negated = statement->guard_is_negated,
                          .is_redirected = is_redirected(access),
                          .low = access->address.offset,
                          .high = access->address.offset + access->width};
}

static bool is_known_early(const struct group *group)
{
    return group->base->is_known && group->base->bounded_by &&
           (!group->guard || group->guard->is_known) && (!group->extent || group->extent->is_known);
}

static bool are_alike(const struct group *a, const struct group *b)
{
    return a->base == b->base && a->guard == b->guard &&
           a->guard_is_negated == b->guard_is_negated && a->is_redirected == b->is_redirected &&
           a->model.space == b->model.space && a->model.lanes == b->model.lanes;
}

/* One test of alignment must serve both, and a group must fit into the zeros that it may read. */
static bool can_merge(const struct group *a, const struct group *b)
{
    if (!are_alike(a, b) || !has_fixed_width(&a->model) || !has_fixed_width(&b->model))
        return false;
    unsigned looser =
        a->model.alignment < b->model.alignment ? a->model.alignment : b->model.alignment;
    int64_t low = a->low < b->low ? a->low : b->low, high = a->high > b->high ? a->high : b->high;
    return (a->model.address.offset - b->model.address.offset) % looser == 0 &&
           high - low <= ZERO_BYTES - LARGEST_ALIGNMENT;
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

/* Returns false if the statement has to begin the next region. */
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

struct statement *groups_gather(struct output *output, struct checks *checks,
                                const struct function *function, struct statement *first)
{
    /* The arrays are too large to clear for each statement. */
    checks->region = (struct region){function, first};
    checks->group_count = checks->member_count = checks->skipped_count = 0;
    struct statement *end = function->statements.items + function->statements.count;
    struct statement *after_last = first + 1;
    for (struct statement *next = first; next < end && !ends_region(next); next++) {
        size_t members_before = checks->member_count;
        if (!take_statement(output, checks, next) || !checks->member_count)
            break;
        if (checks->member_count > members_before)
            after_last = next + 1;
        region_pass(output, checks->region, next);
    }
    return after_last;
}
