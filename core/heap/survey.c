/*
 * spacesan does not hook malloc, so it learns where the heap's objects are only when it needs to:
 *
 * 1. The private anonymous mappings in /proc are the areas in which objects can lie.
 * 2. Modules, stacks and spacesan's own memory become excluded regions.
 * 3. What malloc manages becomes regions of chunks (glibc_heap.c) or of slabs (slab_heaps.c).
 * 4. The rest of an area is examined only when a pointer leads there. It may be a dead thread's
 *    stack, or chunks that glibc mapped one by one. Anything else is somebody's pool.
 * 5. A pool counts as one large object, unless its owner can tell its objects apart, as an
 *    interpreter or a sanitizer can. Under an unknown malloc, the size of each object is guessed.
 *
 * Each object has a byte for marks in an array of its region, so the heap is never written to.
 */
#include "core/heap/survey.h"

#include "core/base/arena.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/heap/glibc_heap.h"
#include "core/heap/heap.h"
#include "core/heap/slab_heaps.h"
#include "core/host/address_space.h"
#include "core/host/host_malloc.h"
#include "core/host/modules.h"
#include "core/host/scratch.h"

#include <sys/auxv.h>

enum { GUESSED_SIZE = 256, LARGEST_GUARD = 1 << 16, SMALLEST_STACK = 1 << 14 };

struct survey {
    struct heap *heap;
    struct area *last;
    struct span guard;
};

static bool add_mapping(const struct mapping *mapping, void *data)
{
    struct survey *survey = data;
    struct heap *heap = survey->heap;
    struct span span = {mapping->start, mapping->end};
    size_t size = span_size(span);
    if (span_contains(span, getauxval(AT_RANDOM))) /* the kernel puts those bytes on the stack */
        heap->main_stack = span;
    if (!heap->main_heap.start &&
        (mapping->main_heap || span_contains(span, (uintptr_t)__curbrk - 1)))
        heap->main_heap = (struct span){mapping->start, (uintptr_t)__curbrk};
    if (!mapping->readable && size <= LARGEST_GUARD)
        survey->guard = span;
    if (!mapping->heap || !mapping->readable) /* a program may make a table read-only */
        return true;
    heap_expect(heap, mapping->start, size);
    if (survey->last && range_end(&survey->last->range) == mapping->start) {
        survey->last->range.size += size;
    } else if ((survey->last = scratch_allocate(heap->scratch, sizeof *survey->last))) {
        size_t guard_size = survey->guard.end == span.start ? span_size(survey->guard) : 0;
        *survey->last = (struct area){{span.start, size}, guard_size};
        ranges_insert(&heap->areas, &survey->last->range);
    }
    return true;
}

static void exclude(void *heap, uintptr_t start, size_t size)
{
    heap_add_region(heap, (struct span){start, round_up(start + size, SMALLEST_PAGE)},
                    REGION_EXCLUDED);
}

struct heap *survey_heap(struct scratch *scratch, bool may_fault)
{
    ASSERT_LOCKED();
    struct heap *heap = host_can_read() ? scratch_allocate(scratch, sizeof *heap) : NULL;
    if (!heap)
        return NULL;
    heap->scratch = scratch;
    heap->reads_in_place = may_fault && host_malloc() != MALLOC_SANITIZER;
    host_visit_mappings(add_mapping, &(struct survey){heap});
    for (const struct scratch_piece *piece = scratch->newest; piece; piece = piece->older)
        exclude(heap, (uintptr_t)piece, piece->size);
    arena_visit_mappings(exclude, heap);
    LOADED_MODULES_FOR_EACH(module) {
        heap_add_region(heap, module->extent, REGION_EXCLUDED);
    }
    if (host_malloc() == MALLOC_GLIBC)
        glibc_heap_add_arenas(heap);
    else if (host_malloc() != MALLOC_SANITIZER)
        heap->guesses_sizes = !slab_heaps_add(heap);
    return heap->areas.root ? heap : NULL;
}

/* Recognises glibc's descriptor of a thread by an empty list in it, which points to itself. */
static bool has_descriptor(struct heap *heap, uintptr_t page)
{
    for (uintptr_t at = page; at < page + SMALLEST_PAGE; at += WORD)
        if (heap_read(heap, at) == at)
            return true;
    return false;
}

/* glibc keeps the stack of a thread that has ended, and an old pthread_t points into it. */
static uintptr_t end_of_dead_stack(struct heap *heap, struct span span)
{
    for (size_t size = SMALLEST_STACK; size < span.end - span.start; size *= 2)
        if (has_descriptor(heap, span.start + size - SMALLEST_PAGE))
            return span.start + size;
    return has_descriptor(heap, span.end - SMALLEST_PAGE) ? span.end : span.start;
}

/* The part of the area around the address that no region has taken. */
static struct span vacancy_at(const struct heap *heap, const struct range *area, uintptr_t address)
{
    const struct range *before = ranges_floor(&heap->regions, address),
                       *after = ranges_ceiling(&heap->regions, address);
    return (struct span){before && range_end(before) > area->start ? range_end(before)
                                                                   : area->start,
                         after && after->start < range_end(area) ? after->start : range_end(area)};
}

/* This reads each page, so it is left until a pointer leads here. */
static struct region *add_region_at(struct heap *heap, const struct area *area, uintptr_t address)
{
    struct span vacancy = vacancy_at(heap, &area->range, address);
    if (area->guard_size && vacancy.start == area->range.start) {
        struct span stack = {vacancy.start, end_of_dead_stack(heap, vacancy)};
        heap_add_region(heap, stack, REGION_EXCLUDED);
        vacancy.start = stack.end;
    }
    if (host_malloc() == MALLOC_GLIBC)
        glibc_heap_add_mapped_chunks(heap, vacancy);
    struct region *region = (struct region *)ranges_containing(&heap->regions, address);
    return region ? region
                  : heap_add_region(heap, vacancy_at(heap, &area->range, address), REGION_POOL);
}

/* Takes the mark of the object from an array with one for each `grain` bytes of the region. */
static struct object object_in(struct heap *heap, struct region *region, struct span span,
                               size_t grain)
{
    if (span.start < region->range.start || span.start >= span.end)
        return (struct object){0};
    if (!region->marks)
        region->marks = scratch_allocate(heap->scratch, region->range.size / grain + 1);
    size_t index = (span.start - region->range.start) / grain;
    return (struct object){span.start, span.end - span.start,
                           region->marks ? region->marks + index : NULL};
}

static struct object object_in_slab(struct heap *heap, struct region *slab, uintptr_t address)
{
    uintptr_t start = address - (address - slab->range.start) % slab->stride;
    if (start + slab->stride > range_end(&slab->range))
        return (struct object){0};
    return object_in(heap, slab, (struct span){start, start + slab->stride}, slab->stride);
}

static struct object object_in_pool(struct heap *heap, struct region *pool, uintptr_t address)
{
    /* Rounding down finds the count that new[] keeps in front of its elements. */
    uintptr_t aligned = round_down(address, MALLOC_ALIGNMENT);
    struct span span = {aligned, aligned + GUESSED_SIZE};
    if (heap_read_known_pool(heap, address, &span) || heap->guesses_sizes)
        return object_in(heap, pool, span, MALLOC_ALIGNMENT);
    if (host_malloc() == MALLOC_SANITIZER)
        return object_in(heap, pool, host_malloc_ask_sanitizer(address), MALLOC_ALIGNMENT);
    return (struct object){.start = pool->range.start,
                           .size = pool->range.size,
                           .mark = &pool->pool_mark,
                           .is_pool = true};
}

/* A program may put guard pages at the start of an object, as of a coroutine's stack. */
static const struct area *area_around(const struct heap *heap, uintptr_t address)
{
    const struct area *area = (struct area *)ranges_containing(&heap->areas, address);
    if (area)
        return area;
    area = (struct area *)ranges_ceiling(&heap->areas, address);
    return area && area->range.start - address <= area->guard_size ? area : NULL;
}

struct object survey_object_at(struct heap *heap, uintptr_t address)
{
    const struct area *area = area_around(heap, address);
    if (!area)
        return (struct object){0};
    struct region *region = (struct region *)ranges_containing(&heap->regions, address);
    if (!region && address < area->range.start) {
        address = area->range.start;
        region = (struct region *)ranges_containing(&heap->regions, address);
    }
    if (!region)
        region = add_region_at(heap, area, address);
    switch (region ? region->kind : REGION_EXCLUDED) {
    case REGION_CHUNKS:
        return glibc_heap_chunk_at(heap, region, address);
    case REGION_SLAB:
        return object_in_slab(heap, region, address);
    case REGION_POOL:
        return object_in_pool(heap, region, address);
    default:
        return (struct object){0};
    }
}
