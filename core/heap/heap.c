/* Stores the regions, and caches the pages that were read. */
#include "core/heap/heap.h"

#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/host/address_space.h"
#include "core/host/scratch.h"

#include <string.h>

static _Atomic(pool_reader *) read_pool;

void heap_know_pools(pool_reader *reader)
{
    read_pool = reader;
}

bool heap_read_known_pool(struct heap *heap, uintptr_t address, struct span *object)
{
    return read_pool && (*read_pool)(heap, address, object);
}

const uintptr_t *heap_page(struct heap *heap, uintptr_t address)
{
    uintptr_t start = round_down(address, SMALLEST_PAGE);
    size_t slot = start / SMALLEST_PAGE % CACHED_PAGES;
    struct page *page = &heap->pages[slot];
    if (page->words && page->start == start)
        return page->words;
    bool is_in_place = heap->reads_in_place && ranges_containing(&heap->areas, start);
    *page = (struct page){start, is_in_place ? (const uintptr_t *)start : heap->copies[slot]};
    if (!is_in_place && !host_read(heap->copies[slot], start, SMALLEST_PAGE))
        memset(heap->copies[slot], 0, SMALLEST_PAGE);
    return page->words;
}

struct region *heap_add_region(struct heap *heap, struct span span, enum region_kind kind)
{
    size_t size = span.end - span.start;
    if (span.end <= span.start || ranges_overlapping(&heap->regions, span.start, size))
        return NULL;
    struct region *region = scratch_allocate(heap->scratch, sizeof *region);
    if (region) {
        *region = (struct region){.range = {span.start, size}, .kind = kind};
        ranges_insert(&heap->regions, &region->range);
    }
    return region;
}

void heap_add_slab(struct heap *heap, struct span span, size_t stride)
{
    struct region *region = heap_add_region(heap, span, stride ? REGION_SLAB : REGION_EXCLUDED);
    if (region)
        region->stride = stride;
}

bool heap_add_to_set(struct heap *heap, struct ranges *set, uintptr_t start, size_t size)
{
    if (!size || ranges_overlapping(set, start, size))
        return false;
    struct range *range = scratch_allocate(heap->scratch, sizeof *range);
    if (range) {
        *range = (struct range){start, size};
        ranges_insert(set, range);
    }
    return range;
}

void heap_expect(struct heap *heap, uintptr_t start, size_t size)
{
    for (uintptr_t zone = start >> ZONE_BITS; zone <= (start + size) >> ZONE_BITS; zone++)
        heap->is_expected[zone % ZONES] = true;
}
