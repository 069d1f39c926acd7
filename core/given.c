/* A framework gives a kernel hundreds of addresses, and they lie in a few blocks and gaps. */
#include "core/given.h"

#include "core/engine.h"
#include "core/padding.h"

enum { GRANULE_BITS = 21, REGIONS = 256 };

/* A block or the gap between two, as it was found for an address of some granule. */
static PER_PROCESS struct region {
    uintptr_t start;
    size_t size;
    struct block *block;
    uint64_t search;  /* the last in which a word pointed inside it */
    uint64_t changes; /* it holds only while the blocks have had this many */
} regions[REGIONS];

static struct region look_up(uintptr_t address)
{
    struct range *before = ranges_floor(&blocks.live, address);
    if (before && address < range_end(before))
        return (struct region){before->start, before->size, (struct block *)before,
                               .changes = blocks.changes};
    const struct range *after = ranges_ceiling(&blocks.live, address);
    uintptr_t start = before ? range_end(before) : 0;
    return (struct region){start, (after ? after->start : UINTPTR_MAX) - start,
                           .changes = blocks.changes};
}

/* NULL if no block is there. Most of what a struct carries lies outside them all. */
static struct region *region_of(uintptr_t address)
{
    if (!blocks_may_lie_at(address))
        return NULL;
    struct region *region = &regions[(address >> GRANULE_BITS) % REGIONS];
    if (address - region->start >= region->size || region->changes != blocks.changes)
        *region = look_up(address);
    return region->block ? region : NULL;
}

struct block *given_block_at(uintptr_t address)
{
    const struct region *region = region_of(address);
    return region ? region->block : NULL;
}

void given_find(struct given *given, const struct words *words)
{
    static uint64_t searches;
    uint64_t search = ++searches;
    uint32_t count = 0;
    bool takes_all = paddings.root, has_others = false, has_others_near = false;
    for (const struct word *word = words->items, *end = word + words->count; word < end; word++) {
        struct region *region = region_of(word->value);
        bool is_argument = word->origin == WORD_ARGUMENT;
        if (region) {
            if (is_argument || region->search != search)
                given->items[count++] = (struct gift){*word, region->block};
            region->search = word->value != region->start ? search : region->search;
        } else if (is_argument || takes_all) {
            given->items[count++] = (struct gift){*word};
        } else {
            has_others = true;
            has_others_near |= given_is_near(word->value);
        }
    }
    given->count = count;
    given->is_partial = words->is_partial;
    given->has_others = has_others;
    given->has_others_near = has_others_near;
}
