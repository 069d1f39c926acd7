/* Sorts the accesses of a region into groups, each of which one comparison can check. */
#pragma once

#include "rewriter/accesses.h"
#include "rewriter/bounds.h"
#include "rewriter/regions.h"

enum { MOST_GROUPS = 12, MOST_MEMBERS = 256 };

/* Accesses under one guard whose addresses differ only by constant offsets. */
struct group {
    struct access model; /* the member with the strictest alignment */
    struct early_value *base, *guard, *extent;
    bool guard_is_negated;
    bool is_redirected; /* if a member is bad, the base changes; otherwise that member is skipped */
    int64_t low, high;  /* the offsets of the first byte, and of that after the last */

    /* Operands, once bounds_checks.c has emitted them. */
    const char *address, *condition, *span;
    struct run_time_bounds bounds;
};

struct member {
    struct statement *statement;
    struct access access;
    struct group *group;
    unsigned site;
};

/* All that has to be checked in one region. */
struct checks {
    struct region region;
    struct group groups[MOST_GROUPS];
    struct member members[MOST_MEMBERS];
    size_t group_count, member_count;
    unsigned skipped_count; /* of statements that have a skip_bit */
};

/* Fills in `checks` for the region that begins at `first`. Returns the statement after it. */
struct statement *groups_gather(struct output *output, struct checks *checks,
                                const struct function *function, struct statement *first);

static inline bool has_fixed_width(const struct access *access)
{
    return !access->more_rows && !access->source_size.count;
}

/* The operand that says how far an access without a fixed width reaches. */
static inline struct tokens extent_of(const struct access *access)
{
    return access->more_rows ? access->stride : access->source_size;
}
