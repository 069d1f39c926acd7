/*
 * A map of the host's heap, which lasts for one leak search, and safe reads of that heap. survey.h
 * fills it in. All of it runs in the search's helper process, while the caller holds the lock.
 */
#pragma once

#include "core/base/ranges.h"
#include "core/host/address_space.h"
#include "core/host/scratch.h"

enum { MALLOC_ALIGNMENT = 16 };

enum region_kind {
    REGION_EXCLUDED, /* holds no objects: a module, a stack, or spacesan's own memory */
    REGION_CHUNKS,   /* a heap of glibc's */
    REGION_SLAB,     /* objects of one size, side by side, or just one */
    REGION_POOL,     /* mapped by someone who does not say what is in it */
};

struct region {
    struct range range;
    enum region_kind kind;
    size_t stride;     /* of a slab */
    uintptr_t *starts; /* of the chunks, and then the end; listed at the first look-up */
    size_t count;
    uint8_t *marks, pool_mark;
};

/* Neighbouring mappings of private anonymous memory. */
struct area {
    struct range range;
    size_t guard_size; /* of a small unreadable mapping just before it, or 0 */
};

enum { CACHED_PAGES = 1024, ZONES = 1 << 16, ZONE_BITS = 32 };

struct heap {
    struct scratch *scratch;
    struct ranges areas;
    struct ranges regions; /* the parts of them whose kind is known */
    struct span main_heap, main_stack;
    bool guesses_sizes;      /* then a search that finds no holder proves nothing */
    bool is_expected[ZONES]; /* see heap_may_point */
    bool reads_in_place;     /* in its areas, at the risk of a fault */
    struct page {
        uintptr_t start;
        const uintptr_t *words;
    } pages[CACHED_PAGES];
    uintptr_t copies[CACHED_PAGES][SMALLEST_PAGE / WORD];
};

enum {
    MARK_FREE = 1,
    MARK_RUNTIME = 2, /* it seems to belong to a GPU runtime */
    MARK_REACHABLE = 4,
    MARK_SCANNED = 8, /* it was scanned for blocks, but its pointers were not followed */
};

struct object {
    uintptr_t start;
    size_t size;
    uint8_t *mark; /* a byte that stays with the object; NULL if there is no object */
    bool is_pool;
};

/* Returns NULL if a part of the span is taken. */
struct region *heap_add_region(struct heap *heap, struct span span, enum region_kind kind);
/* A stride of 0 says that the slab is free. */
void heap_add_slab(struct heap *heap, struct span span, size_t stride);

/* Adds the span to a set that lasts as long as the heap. False if a part of it was there. */
bool heap_add_to_set(struct heap *heap, struct ranges *set, uintptr_t start, size_t size);

/* Says that words may point here, besides into the heap. */
void heap_expect(struct heap *heap, uintptr_t start, size_t size);

/* A quick test that rules out nearly all words that are numbers. A zone is 4 GiB of addresses. */
static inline bool heap_may_point(const struct heap *heap, uintptr_t word)
{
    enum { WIDEST_ADDRESS_BITS = 57 };
    return word > UINT16_MAX && word >> WIDEST_ADDRESS_BITS == 0 &&
           heap->is_expected[(word >> ZONE_BITS) % ZONES];
}

/* The words of the page that contains the address, valid until the next read. Unreadable is 0. */
const uintptr_t *heap_page(struct heap *heap, uintptr_t address);

static inline uintptr_t heap_read(struct heap *heap, uintptr_t address)
{
    return heap_page(heap, address)[address % SMALLEST_PAGE / WORD];
}

/*
 * An interpreter keeps objects in pools of its own. This says whether the address lies in one, and
 * gives the object there, or an empty span if none is live.
 */
typedef bool pool_reader(struct heap *heap, uintptr_t address, struct span *object);
void heap_know_pools(pool_reader *reader);
bool heap_read_known_pool(struct heap *heap, uintptr_t address, struct span *object);
