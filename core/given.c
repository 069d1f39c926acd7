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
    uint32_t changes; /* it holds only while the blocks have had this many */
    uint32_t search;  /* the last in which a word pointed inside it */
} regions[REGIONS];

static struct region look_up(uintptr_t address)
{
    struct range *before = ranges_floor(&blocks.live, address);
    if (before && address < range_end(before))
        return (struct region){before->start, before->size, (struct block *)before, blocks.changes};
    const struct range *after = ranges_ceiling(&blocks.live, address);
    uintptr_t start = before ? range_end(before) : 0;
    return (struct region){start, (after ? after->start : UINTPTR_MAX) - start, NULL,
                           blocks.changes};
}

void given_find(struct given *given, struct words *words)
{
    static uint32_t searches;
    uint32_t kept = 0, count = 0, search = ++searches, changes = blocks.changes;
    bool takes_all = paddings.root, has_others = false, has_others_near = false;
    for (struct word *word = words->items, *end = word + words->count; word < end; word++) {
        uintptr_t value = word->value;
        struct region *region = &regions[(value >> GRANULE_BITS) % REGIONS];
        if (value - region->start >= region->size || region->changes != changes)
            *region = look_up(value);
        bool is_in_block = region->block, is_argument = word->origin == WORD_ARGUMENT;
        /* No branches from here: the words are in no order that a processor could predict. */
        bool is_new = !is_in_block | is_argument | (region->search != search);
        bool is_other = !(is_in_block | is_argument | takes_all);
        region->search = value != region->start ? search : region->search;
        given->items[count] = (struct gift){*word, region->block};
        words->items[kept] = *word;
        count += is_new & !is_other;
        kept += is_new;
        has_others |= is_other;
        has_others_near |= is_other & given_is_near(value);
    }
    words->count = kept;
    given->count = count;
    given->is_partial = words->is_partial;
    given->has_others = has_others;
    given->has_others_near = has_others_near;
}
