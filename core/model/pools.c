/* A declared pool is kept in the nest that holds what it hands out. It begins with its range. */
#include "core/model/pools.h"

#include "core/base/arena.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/model/suballocations.h"

struct pool_place pool_at(uintptr_t address)
{
    ASSERT_LOCKED();
    for (struct block *parent = suballocation_live_at(address);; parent = parent->parent) {
        struct range *pool = ranges_containing(&suballocations_nest(parent)->pools, address);
        if (pool || !parent)
            return (struct pool_place){(struct pool *)pool, parent};
    }
}

void pool_forget(struct pool_place place)
{
    ASSERT_LOCKED();
    struct nest *nest = suballocations_nest(place.parent);
    suballocations_forget_in(nest, &place.pool->range);
    ranges_remove(&nest->pools, &place.pool->range);
    arena_free(place.pool, sizeof *place.pool);
}

/* A pool that is declared again starts afresh, even if one suballocation had filled it. */
static struct block *parent_for(const struct range *range)
{
    struct pool_place old = pool_at(range->start);
    if (old.pool && old.pool->range.start == range->start && old.pool->range.size == range->size)
        return old.parent;
    struct block *parent = suballocation_live_at(range->start);
    while (parent && range_end(range) > range_end(&parent->range))
        parent = parent->parent;
    return parent;
}

struct pool *pool_add(struct pool declared)
{
    ASSERT_LOCKED();
    if (!declared.range.size)
        return NULL;
    struct block *parent = parent_for(&declared.range);
    struct ranges *pools = &suballocations_nest(parent)->pools;
    for (struct range *old;
         (old = ranges_overlapping(pools, declared.range.start, declared.range.size));)
        pool_forget((struct pool_place){(struct pool *)old, parent});
    struct pool *pool = arena_allocate(sizeof *pool);
    if (pool) {
        *pool = declared;
        pool->name = intern_label(declared.name);
        ranges_insert(pools, &pool->range);
    }
    return pool;
}

static void claim(struct block *under, struct block *tensor)
{
    site_supplies_pool(under->site, tensor->site);
    under->is_carved = true;
    under->is_private |= tensor->is_private;
    tensor->is_private = under->is_private;
    tensor->exported |= under->exported;
    tensor->ownership.context = under->ownership.context;
}

void pool_claim_memory_of(struct block *tensor)
{
    ASSERT_LOCKED();
    uintptr_t end = tensor->range.start + tensor->rounded;
    for (uintptr_t at = tensor->range.start; at < end;) {
        struct block *block = cached_block_at(at);
        if (!block)
            break;
        claim(block, tensor);
        at = range_end(&block->range);
    }
    if (tensor->parent)
        claim(tensor->parent, tensor);
}
