/*
 * Asks the allocator for its slabs. It may fault on an address that is not its own, change its
 * caches, or wait for a lock that a stopped thread holds, so a forked copy of the process asks.
 */
#include "core/heap/slab_heaps.h"

#include "core/base/ranges.h"
#include "core/heap/heap.h"
#include "core/host/address_space.h"
#include "core/host/helper_process.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

enum { PATIENCE_SECONDS = 10 };

struct listing {
    const struct heap *heap;
    uintptr_t next; /* the page to ask jemalloc about */
    size_t count, capacity;
    bool is_complete;
    struct slab {
        struct span span;
        size_t stride; /* 0 if it is free */
    } slabs[];
};

static void list(struct listing *listing, uintptr_t start, size_t size, size_t stride)
{
    if (listing->count == listing->capacity)
        listing->is_complete = false;
    else
        listing->slabs[listing->count++] = (struct slab){{start, start + size}, stride};
}

extern int mallctl(const char *name, void *answer, size_t *answer_size, void *question,
                   size_t question_size) WEAK;

/*
 * The distance between the objects of an extent, or 0 if it is free. For a slab that it has given
 * back, jemalloc 5.3 answers with any count of objects, so the answers must agree with each other.
 */
static size_t jemalloc_stride(void *start, size_t size, size_t objects)
{
    size_t usable = malloc_usable_size(start);
    if (objects != 1)
        return usable * objects == size ? usable : 0;
    /* A large object lies somewhere in its extent, which has a page to spare. */
    return usable + getpagesize() >= size ? size : 0;
}

/* Lists the extent that begins at the next page, if one does, and moves on. */
static void list_jemalloc_extent(void *data)
{
    struct listing *listing = data;
    struct {
        size_t free_objects, objects, size;
    } extent = {0};
    size_t answer_size = sizeof extent, page = getpagesize();
    void *start = (void *)listing->next;
    if (mallctl("experimental.utilization.batch_query", &extent, &answer_size, &start, WORD))
        listing->is_complete = false;
    if (extent.size)
        list(listing, listing->next, extent.size,
             jemalloc_stride(start, extent.size, extent.objects));
    listing->next += extent.size ? extent.size : page;
}

static void list_jemalloc(struct listing *listing)
{
    enum { LEAF_SPAN = 1 << 30 }; /* it faults where its tree of pages has no leaf */
    const struct ranges *areas = &listing->heap->areas;
    for (const struct range *area = ranges_ceiling(areas, 0); area;
         area = ranges_ceiling(areas, range_end(area))) {
        /* An extent may begin in a guard page, or go on behind one. */
        uintptr_t start = area->start - ((const struct area *)area)->guard_size;
        for (listing->next = start > listing->next ? start : listing->next;
             listing->next < range_end(area) && listing->is_complete;)
            if (!helper_process_try(list_jemalloc_extent, listing))
                listing->next = (listing->next | (LEAF_SPAN - 1)) + 1;
    }
}

/* gperftools lists its spans through a virtual function of the C++ class MallocExtension. */
struct tcmalloc_span {
    uintptr_t start;
    size_t size;
    int is_unused;
};
typedef void span_lister(void *extension, void *data,
                         void (*visit)(void *, const struct tcmalloc_span *));
extern span_lister ***tcmalloc_extension(void) __asm__("_ZN15MallocExtension8instanceEv") WEAK;
extern span_lister
    base_lister __asm__("_ZN15MallocExtension6RangesEPvPFvS0_PKN4base11MallocRangeEE") WEAK;
extern span_lister *const base_vtable[] __asm__("_ZTV15MallocExtension") WEAK;

static void list_tcmalloc_span(void *listing, const struct tcmalloc_span *span)
{
    list(listing, span->start, span->size,
         span->is_unused ? 0 : malloc_usable_size((void *)span->start));
}

static void list_tcmalloc(struct listing *listing)
{
    enum { VTABLE_HEADER = 2, MOST_VIRTUALS = 64 };
    span_lister ***extension = tcmalloc_extension();
    for (size_t slot = 0; slot < MOST_VIRTUALS; slot++) {
        if (base_vtable[VTABLE_HEADER + slot] == base_lister) {
            (*extension)[slot](extension, listing, list_tcmalloc_span);
            return;
        }
    }
}

static void list_slabs(void *data)
{
    struct listing *listing = data;
    listing->is_complete = true;
    (mallctl ? list_jemalloc : list_tcmalloc)(listing);
}

bool slab_heaps_add(struct heap *heap)
{
    if (!mallctl && !(tcmalloc_extension && base_lister))
        return false;
    size_t capacity = 0;
    for (const struct range *area = ranges_ceiling(&heap->areas, 0); area;
         area = ranges_ceiling(&heap->areas, range_end(area)))
        capacity += area->size / SMALLEST_PAGE;
    size_t size = sizeof(struct listing) + capacity * sizeof(struct slab);
    struct listing *listing =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (listing == MAP_FAILED)
        return false;
    *listing = (struct listing){heap, .capacity = capacity};
    bool is_listed = helper_process_run_in_copy(list_slabs, listing, PATIENCE_SECONDS) &&
                     listing->is_complete && listing->count;
    for (size_t i = 0; is_listed && i < listing->count; i++)
        heap_add_slab(heap, listing->slabs[i].span, listing->slabs[i].stride);
    munmap(listing, size);
    return is_listed;
}
