/*
 * Asks the allocator for its slabs. It may fault on an address that is not its own, change its
 * caches, or wait for a lock that a stopped thread holds, so a forked copy of the process asks.
 */
#include "core/slab_heaps.h"

#include "core/helper.h"

#include <malloc.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

enum { PATIENCE_SECONDS = 10 };

struct listing {
    const struct heap *heap;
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

static jmp_buf after_fault;

static void recover(int number)
{
    _longjmp(after_fault, number);
}

/* Lists the extent that begins at this page, if one does, and returns where to look next. */
static uintptr_t list_jemalloc_extent(struct listing *listing, uintptr_t start)
{
    enum { LEAF_SPAN = 1 << 30 }; /* its tree of pages has no leaf for where it never was */
    struct {
        size_t free_objects, objects, size;
    } extent = {0};
    size_t answer_size = sizeof extent, page = getpagesize();
    void *address = (void *)start;
    if (_setjmp(after_fault))
        return (start | (LEAF_SPAN - 1)) + 1;
    if (mallctl("experimental.utilization.batch_query", &extent, &answer_size, &address, WORD))
        listing->is_complete = false;
    if (!extent.size)
        return start + page;
    /* A large object lies somewhere in its extent, which has a page to spare. */
    bool is_live = extent.objects > 1 || malloc_usable_size(address) + page >= extent.size;
    list(listing, start, extent.size, is_live ? extent.size / extent.objects : 0);
    return start + extent.size;
}

static void list_jemalloc(struct listing *listing)
{
    helper_handle(SIGSEGV, recover);
    const struct ranges *areas = &listing->heap->areas;
    for (const struct range *area = ranges_ceiling(areas, 0); area;
         area = ranges_ceiling(areas, range_end(area))) {
        for (uintptr_t at = area->start; at < range_end(area) && listing->is_complete;)
            at = list_jemalloc_extent(listing, at);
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
        capacity += area->size / LINE;
    size_t size = sizeof(struct listing) + capacity * sizeof(struct slab);
    struct listing *listing =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (listing == MAP_FAILED)
        return false;
    *listing = (struct listing){heap, .capacity = capacity};
    bool is_listed = helper_run_in_copy(list_slabs, listing, PATIENCE_SECONDS) &&
                     listing->is_complete && listing->count;
    for (size_t i = 0; is_listed && i < listing->count; i++)
        heap_add_slab(heap, listing->slabs[i].span, listing->slabs[i].stride);
    munmap(listing, size);
    return is_listed;
}
