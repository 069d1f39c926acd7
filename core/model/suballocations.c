/* Look-ups that combine the indexes of blocks, suballocations and pools. */
#include "core/model/suballocations.h"

#include "core/base/lock.h"
#include "core/model/launch_targets.h"

struct block *innermost_block_at(uintptr_t address)
{
    ASSERT_LOCKED();
    struct block *suballocation = suballocation_live_at(address);
    return suballocation ? suballocation : cached_block_at(address);
}

const struct block *suballocation_stale_at(uintptr_t address)
{
    ASSERT_LOCKED();
    const struct block *freed = suballocation_freed_at(address);
    return freed && block_kind(freed) == SUBALLOCATION_OF_POOL && pool_at(address) ? freed : NULL;
}

struct block *innermost_live_or_freed_at(uintptr_t address)
{
    ASSERT_LOCKED();
    struct block *block = suballocation_stale_at(address) ? suballocation_freed_at(address)
                                                          : innermost_block_at(address);
    if (!block)
        block = blocks_freed_at(address);
    return block ? block : suballocation_freed_at(address);
}

const struct block *suballocation_overrun_by(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    const struct block *live = suballocation_live_at(start);
    bool leaves_it = live && size > range_end(&live->range) - start;
    return leaves_it && !pool_is_covered_by(start, size) ? live : NULL;
}

void pool_forget(struct pool *pool)
{
    ASSERT_LOCKED();
    suballocations_forget_in(&pool->range);
    pools_remove(pool);
}

struct pool *pool_add(struct pool declared)
{
    ASSERT_LOCKED();
    for (struct pool *old; (old = pool_overlapping(&declared.range));)
        pool_forget(old);
    return declared.range.size ? pools_insert(declared) : NULL;
}
