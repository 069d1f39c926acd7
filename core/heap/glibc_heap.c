/* Goes from header to header. The word before each object holds the distance to the next object. */
#include "core/heap/glibc_heap.h"

#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/heap/heap.h"
#include "core/host/address_space.h"
#include "core/host/host_malloc.h"
#include "core/host/scratch.h"

enum {
    SMALLEST_CHUNK = 32,
    HEAP_ALIGNMENT = 64 << 20, /* of the heaps of every arena but the main one */
    LARGEST_HEAP_HEADER = 64,
    ARENA_SIZE = 2200,
    CONVINCING_CHAIN = 64,
};

/* An arena's heap begins with four words: its arena, the previous heap, size, and mapped size. */
static void add_heap_at(struct heap *heap, uintptr_t start)
{
    uintptr_t arena = heap_read(heap, start), previous = heap_read(heap, start + WORD);
    size_t size = heap_read(heap, start + 2UL * WORD), mapped = heap_read(heap, start + 3UL * WORD);
    size_t header = arena % HEAP_ALIGNMENT;
    if (!header || header > LARGEST_HEAP_HEADER || previous % HEAP_ALIGNMENT || !size ||
        size % SMALLEST_PAGE || size > mapped || mapped > HEAP_ALIGNMENT)
        return;
    uintptr_t first = start + header + (previous ? 0 : ARENA_SIZE);
    heap_add_region(heap, (struct span){start, first}, REGION_EXCLUDED);
    heap_add_region(heap, (struct span){first, start + size}, REGION_CHUNKS);
    heap_add_region(heap, (struct span){start + size, start + mapped}, REGION_EXCLUDED);
}

void glibc_heap_add_arenas(struct heap *heap)
{
    /* Where the main heap follows the program's globals directly, they share a mapping. */
    const struct range *globals = ranges_floor(&heap->regions, heap->main_heap.end - 1);
    if (globals && range_end(globals) > heap->main_heap.start)
        heap->main_heap.start = range_end(globals);
    heap_add_region(heap, heap->main_heap, REGION_CHUNKS);
    for (const struct range *area = ranges_ceiling(&heap->areas, 0); area;
         area = ranges_ceiling(&heap->areas, range_end(area))) {
        for (uintptr_t at = round_up(area->start, HEAP_ALIGNMENT); at < range_end(area);
             at += HEAP_ALIGNMENT)
            add_heap_at(heap, at);
    }
}

/* The size of the chunk that was mapped here, or 0. */
static size_t mapped_chunk_size(struct heap *heap, uintptr_t start, size_t room)
{
    const uintptr_t *header = heap_page(heap, start);
    size_t size = header[1] - CHUNK_MAPPED; /* whole pages only if that is the one flag set */
    return !header[0] && size % SMALLEST_PAGE == 0 && size <= room ? size : 0;
}

void glibc_heap_add_mapped_chunks(struct heap *heap, struct span span)
{
    for (uintptr_t at = round_up(span.start, SMALLEST_PAGE); at < span.end;) {
        struct span written = host_first_written((struct span){at, span.end});
        for (at = written.start; at < written.end;) {
            size_t size = mapped_chunk_size(heap, at, span.end - at);
            if (size) {
                heap_add_region(heap, (struct span){at, at + MALLOC_ALIGNMENT}, REGION_EXCLUDED);
                heap_add_slab(heap, (struct span){at + MALLOC_ALIGNMENT, at + size},
                              size - MALLOC_ALIGNMENT);
            }
            at += size ? size : SMALLEST_PAGE;
        }
    }
}

/* The start of the next object, or 0 if no header precedes this one. */
static uintptr_t next_object(struct heap *heap, uintptr_t start, uintptr_t end)
{
    size_t header = heap_read(heap, start - WORD), size = header & ~(size_t)CHUNK_FLAGS;
    bool is_header = size >= SMALLEST_CHUNK && size % MALLOC_ALIGNMENT == 0 &&
                     !(header & CHUNK_MAPPED) && size <= end + MALLOC_ALIGNMENT - start;
    return is_header ? start + size : 0;
}

static bool begins_chain(struct heap *heap, uintptr_t start, uintptr_t end)
{
    for (int i = 0; i < CONVINCING_CHAIN && start && start + SMALLEST_CHUNK < end; i++)
        start = next_object(heap, start, end);
    return start;
}

/* Only the next header says whether a chunk is free. One in a thread's cache has a key instead. */
static bool is_free(struct heap *heap, uintptr_t start, uintptr_t next, uintptr_t end)
{
    if (next > end) /* the top chunk */
        return true;
    bool has_footer = heap_read(heap, next - MALLOC_ALIGNMENT) == next - start;
    return (has_footer && !(heap_read(heap, next - WORD) & CHUNK_PREVIOUS_IN_USE)) ||
           host_malloc_is_cache_key(heap_read(heap, start + WORD));
}

/*
 * The program's own sbrk breaks the chain, and so does a thread in the middle of malloc. What lies
 * between the break and the next chain counts as one object.
 */
static void list_chunks(struct heap *heap, struct region *region)
{
    size_t most = region->range.size / MALLOC_ALIGNMENT + 2;
    region->marks = scratch_allocate(heap->scratch, most);
    region->starts = region->marks ? scratch_allocate(heap->scratch, most * WORD) : NULL;
    if (!region->starts)
        return;
    uintptr_t end = range_end(&region->range);
    uintptr_t start = round_up(region->range.start, MALLOC_ALIGNMENT) + MALLOC_ALIGNMENT;
    for (uintptr_t next = 0; start < end; start = next) {
        next = next_object(heap, start, end);
        if (next && is_free(heap, start, next, end))
            region->marks[region->count] = MARK_FREE;
        for (uintptr_t at = start + MALLOC_ALIGNMENT; !next; at += MALLOC_ALIGNMENT)
            next = begins_chain(heap, at, end) ? at : 0;
        region->starts[region->count++] = start;
    }
    region->starts[region->count] = start;
}

struct object glibc_heap_chunk_at(struct heap *heap, struct region *region, uintptr_t address)
{
    if (!region->marks)
        list_chunks(heap, region);
    if (!region->starts || !region->count || address < region->starts[0])
        return (struct object){0};
    size_t low = 0;
    for (size_t high = region->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (region->starts[middle] <= address)
            low = middle;
        else
            high = middle;
    }
    if (region->marks[low] & MARK_FREE)
        return (struct object){0};
    uintptr_t start = region->starts[low];
    return (struct object){start, region->starts[low + 1] - WORD - start, &region->marks[low]};
}
