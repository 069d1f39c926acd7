/* A framework gives a kernel hundreds of addresses, and they lie in a few blocks and gaps. */
#include "core/model/launch_targets.h"

#include "core/base/compiler.h"
#include "core/base/ranges.h"
#include "core/model/blocks.h"
#include "core/model/paddings.h"
#include "core/model/pointer_scan.h"

#include <string.h>

enum { GRANULE_BITS = 21, REGIONS = 256 };

/* A block or the gap between two, as it was found for an address of some granule. */
static PER_PROCESS struct region {
    uintptr_t start;
    size_t size;
    struct block *block;
    uint64_t search;  /* the last in which a word pointed inside it */
    uint64_t changes; /* it holds only while the blocks have had this many */
} regions[REGIONS];

NOINLINE static void look_up(struct region *region, uintptr_t address)
{
    struct block *before = blocks_live_up_to(address);
    *region = (struct region){.changes = blocks_version()};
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

/* NULL if no block is there. Most of what a struct carries lies outside them all. */
static struct region *region_of(uintptr_t address)
{
    if (!blocks_may_lie_at(address))
        return NULL;
    struct region *region = &regions[(address >> GRANULE_BITS) % REGIONS];
    if (address - region->start >= region->size || region->changes != blocks_version())
        look_up(region, address);
    return region->block ? region : NULL;
}

struct block *cached_block_at(uintptr_t address)
{
    const struct region *region = region_of(address);
    return region ? region->block : NULL;
}

static struct launch_target *add(struct launch_target *target, const struct pointer_candidate *word,
                                 struct block *block)
{
    memcpy(&target->word, word, sizeof *word); /* an assignment would go field by field */
    target->block = block;
    return target + 1;
}

/* Apart, so that its loop has the registers to itself. */
HOT NOINLINE void launch_targets_find(struct launch_targets *targets,
                                      const struct pointer_candidates *words)
{
    static uint64_t searches;
    uint64_t search = ++searches;
    struct launch_target *next = targets->items;
    targets->is_partial = words->is_partial;
    targets->has_others = targets->has_others_near = false;
    for (const struct pointer_candidate *word = words->items, *end = word + words->count;
         word < end; word++) {
        uintptr_t value = word->value;
        struct region *region = region_of(value);
        if (region) {
            if (word->origin != ORIGIN_ARGUMENT && region->search == search)
                continue;
            region->search = value != region->start ? search : region->search;
            next = add(next, word, region->block);
        } else if (word->origin == ORIGIN_ARGUMENT || paddings.root) {
            next = add(next, word, NULL);
        } else {
            targets->has_others = true;
            if (is_near_blocks(value))
                targets->has_others_near = true;
        }
    }
    targets->count = next - targets->items;
}
