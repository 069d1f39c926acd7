/* The index of pools. A pool begins with its range. */
#include "core/model/pools.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"

static PER_PROCESS struct ranges pools;

struct pool *pool_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return (struct pool *)ranges_containing(&pools, address);
}

struct pool *pool_overlapping(const struct range *range)
{
    ASSERT_LOCKED();
    return (struct pool *)ranges_overlapping(&pools, range->start, range->size);
}

bool pool_is_covered_by(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    const struct pool *pool = pool_at(start);
    return pool && start == pool->range.start && size >= pool->range.size;
}

struct pool *pools_insert(struct pool declared)
{
    ASSERT_LOCKED();
    struct pool *pool = arena_allocate(sizeof *pool);
    if (pool) {
        *pool = declared;
        pool->name = intern_label(declared.name);
        ranges_insert(&pools, &pool->range);
    }
    return pool;
}

void pools_remove(struct pool *pool)
{
    ASSERT_LOCKED();
    ranges_remove(&pools, &pool->range);
    arena_free(pool, sizeof *pool);
}

void pools_remove_inside(const struct range *range)
{
    ASSERT_LOCKED();
    for (struct range *pool;
         (pool = ranges_ceiling(&pools, range->start)) && range_end(pool) <= range_end(range);)
        pools_remove((struct pool *)pool);
}
