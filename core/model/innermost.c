/*
 * A framework passes hundreds of addresses to a kernel, but they lie in a few blocks and in the
 * gaps between those. So a cache, indexed by the upper bits of the address, remembers the region
 * (block or gap) that was last found there. Any change to the live blocks empties it. Tensors come
 * and go far more often, and suballocations.c has a cache that outlasts their changes.
 */
#include "core/model/innermost.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/suballocations.h"

enum { GRANULE_BITS = 21, REGIONS = 256 };

static PER_PROCESS struct region {
    uintptr_t start;
    size_t size;
    struct block *block; /* NULL for a gap */
    uint64_t version;    /* of the blocks, when the region was found */
} regions[REGIONS];

NOINLINE static void look_up(struct region *region, uintptr_t address)
{
    struct block *before = blocks_live_up_to(address);
    *region = (struct region){.version = blocks_version()};
    if (before && address < range_end(&before->range)) {
        region->start = before->range.start;
        region->size = before->range.size;
        region->block = before;
    } else {
        const struct block *after = blocks_live_from(address);
        region->start = before ? range_end(&before->range) : 0;
        region->size = (after ? after->range.start : UINTPTR_MAX) - region->start;
    }
}

struct block *cached_block_at(uintptr_t address)
{
    ASSERT_LOCKED();
    if (!blocks_may_lie_at(address))
        return NULL;
    struct region *region = &regions[(address >> GRANULE_BITS) % REGIONS];
    /* In front of the region, the unsigned distance is huge. */
    if (address - region->start >= region->size || region->version != blocks_version())
        look_up(region, address);
    return region->block;
}

struct block *innermost_around(const struct block *block, uintptr_t address)
{
    bool may_have_one =
        block && block->is_carved ? !block->is_private : suballocations_may_lie_anywhere();
    return may_have_one ? suballocation_around(address) : NULL;
}

struct nesting nesting_at(uintptr_t address)
{
    struct block *block = cached_block_at(address);
    struct nesting nesting = {.block = block, .owner = block};
    for (struct block *each = innermost_around(block, address); each; each = each->parent) {
        if (address >= range_end(&each->range))
            continue;
        if (!each->freed && block_has(each, TRAIT_FOLLOWED)) {
            nesting.owner = each;
            break;
        }
        /* Host memory that was freed outside any pool is malloc's again. */
        if (!nesting.part && (!each->freed || each->pool))
            nesting.part = each;
    }
    return nesting;
}

struct block *innermost_live_at(uintptr_t address)
{
    struct nesting nesting = nesting_at(address);
    struct block *part = nesting.part ? suballocation_live_at(address) : NULL;
    return part ? part : nesting.owner;
}

struct block *innermost_live_or_freed_at(uintptr_t address)
{
    struct nesting nesting = nesting_at(address);
    if (nesting.part || nesting.owner)
        return nesting.part ? nesting.part : nesting.owner;
    struct block *freed = blocks_freed_at(address);
    return freed ? freed : suballocation_around(address);
}
