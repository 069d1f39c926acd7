/*
 * A framework passes hundreds of addresses to a kernel, but they lie in a few blocks and in the
 * gaps between those. So a cache, indexed by the upper bits of the address, remembers the region
 * (block or gap) that was last found there. Any change to the live blocks empties it.
 */
#include "core/model/launch_targets.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/model/paddings.h"

enum { GRANULE_BITS = 21, REGIONS = 256 };

static PER_PROCESS struct region {
    uintptr_t start;
    size_t size;
    struct block *block; /* NULL for a gap */
    uint64_t search;     /* the last search in which a word pointed past the block's start */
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

/* NULL if no block is there. */
static struct region *region_of(uintptr_t address)
{
    if (!blocks_may_lie_at(address))
        return NULL;
    struct region *region = &regions[(address >> GRANULE_BITS) % REGIONS];
    /* In front of the region, the unsigned distance is huge. */
    if (address - region->start >= region->size || region->version != blocks_version())
        look_up(region, address);
    return region->block ? region : NULL;
}

struct block *cached_block_at(uintptr_t address)
{
    ASSERT_LOCKED();
    const struct region *region = region_of(address);
    return region ? region->block : NULL;
}

bool is_near_blocks(uintptr_t value)
{
    ASSERT_LOCKED();
    uintptr_t lowest = blocks_lowest_address(), highest = blocks_highest_address();
    /* Distances from the lower limit, which stay right if that limit would be below zero. */
    return value - (lowest - LARGEST_SHIFT) <= highest - lowest + 2 * LARGEST_SHIFT;
}

HOT NOINLINE void launch_targets_find(struct launch_targets *targets,
                                      const struct pointer_candidates *candidates)
{
    ASSERT_LOCKED();
    static uint64_t searches;
    uint64_t search = ++searches;
    struct launch_target *next = targets->items;
    targets->is_partial = candidates->is_partial;
    targets->has_others = targets->has_others_near = false;
    for (const struct pointer_candidate *word = candidates->items, *end = word + candidates->count;
         word < end; word++) {
        struct region *region = region_of(word->value);
        if (region) {
            /* A pointer into the middle of a block already says all that another could. */
            if (word->origin != ORIGIN_ARGUMENT && region->search == search)
                continue;
            if (word->value != region->start)
                region->search = search;
            *next++ = (struct launch_target){*word, region->block};
        } else if (word->origin == ORIGIN_ARGUMENT || paddings_exist()) {
            *next++ = (struct launch_target){*word, NULL};
        } else {
            targets->has_others = true;
            if (is_near_blocks(word->value))
                targets->has_others_near = true;
        }
    }
    targets->count = next - targets->items;
}
