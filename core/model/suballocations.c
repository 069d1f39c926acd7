/* Keeps pools and their parts, and checks their frees and red zones. */
#include "core/model/suballocations.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/launch_targets.h"

static PER_PROCESS struct ranges pools;

struct pool *pool_at(uintptr_t address)
{
    return (struct pool *)ranges_containing(&pools, address);
}

struct block *innermost_block_at(uintptr_t address)
{
    struct block *part = suballocation_live_at(address);
    return part ? part : cached_block_at(address);
}

const struct block *suballocation_stale_at(uintptr_t address)
{
    const struct block *part =
        (const struct block *)ranges_containing(&suballocations.freed, address);
    return part && block_kind(part) == SUBALLOCATION_OF_POOL && pool_at(address) ? part : NULL;
}

struct block *innermost_live_or_freed_at(uintptr_t address)
{
    struct block *record = (struct block *)suballocation_stale_at(address);
    if (!record && !(record = innermost_block_at(address)) && !(record = blocks_freed_at(address)))
        record = (struct block *)ranges_containing(&suballocations.freed, address);
    return record;
}

bool pool_is_covered_by(uintptr_t start, size_t size)
{
    const struct pool *pool = pool_at(start);
    return pool && start == pool->range.start && size >= pool->range.size;
}

const struct block *suballocation_overrun_by(uintptr_t start, size_t size)
{
    const struct block *part = suballocation_live_at(start);
    return part && size > range_end(&part->range) - start && !pool_is_covered_by(start, size)
               ? part
               : NULL;
}

static void forget_suballocations(const struct range *range)
{
    for (struct range *part;
         (part = ranges_overlapping(&suballocations.live, range->start, range->size));)
        blocks_forget((struct block *)part);
    for (struct range *part;
         (part = ranges_overlapping(&suballocations.freed, range->start, range->size));)
        blocks_forget((struct block *)part);
}

void pool_forget(struct pool *pool)
{
    forget_suballocations(&pool->range);
    ranges_remove(&pools, &pool->range);
    arena_free(pool, sizeof *pool);
}

/* A pool that spans several mappings goes on, and registered memory stays the program's. */
void suballocations_end_with(const struct block *block)
{
    const struct range *range = &block->range;
    if (allocation_kind_has(block_kind(block), TRAIT_SUBALLOCATION) ||
        block_kind(block) == BLOCK_REGISTERED ||
        !ranges_overlapping(&pools, range->start, range->size))
        return;
    forget_suballocations(range);
    for (struct range *pool;
         (pool = ranges_ceiling(&pools, range->start)) && range_end(pool) <= range_end(range);)
        pool_forget((struct pool *)pool);
}

struct pool *pool_add(struct pool declared)
{
    for (struct range *old;
         (old = ranges_overlapping(&pools, declared.range.start, declared.range.size));)
        pool_forget((struct pool *)old);
    struct pool *pool = declared.range.size ? arena_allocate(sizeof *pool) : NULL;
    if (pool) {
        *pool = declared;
        pool->name = intern_label(declared.name);
        ranges_insert(&pools, &pool->range);
    }
    return pool;
}
