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

APART static void look_up(struct region *region, uintptr_t address)
{
    struct range *before = ranges_floor(&blocks.live, address);
    *region = (struct region){.changes = blocks.changes};
    if (before && address < range_end(before)) {
        region->start = before->start;
        region->size = before->size;
        region->block = (struct block *)before;
    } else {
        const struct range *after = ranges_ceiling(&blocks.live, address);
        region->start = before ? range_end(before) : 0;
        region->size = (after ? after->start : UINTPTR_MAX) - region->start;
    }
}

/* NULL if no block is there. Most of what a struct carries lies outside them all. */
static struct region *region_of(uintptr_t address)
{
    if (!blocks_may_lie_at(address))
        return NULL;
    struct region *region = &regions[(address >> GRANULE_BITS) % REGIONS];
    if (address - region->start >= region->size || region->changes != blocks.changes)
        look_up(region, address);
    return region->block ? region : NULL;
}

struct block *given_block_at(uintptr_t address)
{
    const struct region *region = region_of(address);
    return region ? region->block : NULL;
}

static struct gift *add(struct gift *gift, const struct word *word, struct block *block)
{
    memcpy(&gift->word, word, sizeof *word); /* an assignment would go field by field */
    gift->block = block;
    return gift + 1;
}

/* Apart, so that its loop has the registers to itself. */
HOT APART void given_find(struct given *given, const struct words *words)
{
    static uint64_t searches;
    uint64_t search = ++searches;
    struct gift *next = given->items;
    given->is_partial = words->is_partial;
    given->has_others = given->has_others_near = false;
    for (const struct word *word = words->items, *end = word + words->count; word < end; word++) {
        uintptr_t value = word->value;
        struct region *region = region_of(value);
        if (region) {
            if (word->origin != WORD_ARGUMENT && region->search == search)
                continue;
            region->search = value != region->start ? search : region->search;
            next = add(next, word, region->block);
        } else if (word->origin == WORD_ARGUMENT || paddings.root) {
            next = add(next, word, NULL);
        } else {
            given->has_others = true;
            if (given_is_near(value))
                given->has_others_near = true;
        }
    }
    given->count = next - given->items;
}
