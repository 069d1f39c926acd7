/* Says which object of the host's heap an address lies in. */
#pragma once

#include "core/base/ranges.h"
#include "core/host/address_space.h"
#include "core/host/scratch.h"

enum {
    LINE = 4096, /* no page is smaller, so a line is readable whole or not at all */
    MALLOC_ALIGNMENT = 16,
};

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

struct area {
    struct range range;
    bool follows_guard;
};

enum { CACHED_LINES = 1024, ZONES = 1 << 16, ZONE_BITS = 32 };

struct heap {
    struct scratch *scratch;
    struct ranges areas; /* private anonymous memory, with neighbouring mappings joined */
    struct ranges regions;
    struct span main_heap, main_stack;
    bool guesses_sizes;      /* so a search proves nothing by finding no holder */
    bool is_expected[ZONES]; /* see heap_may_point */
    bool reads_in_place;     /* in its areas, at the risk of a fault */
    struct line {
        uintptr_t start;
        const uintptr_t *words;
    } lines[CACHED_LINES];
    uintptr_t copies[CACHED_LINES][LINE / WORD];
};

enum { MARK_FREE = 1, MARK_RUNTIME = 2, MARK_REACHED = 4, MARK_READ = 8 };

struct object {
    uintptr_t start;
    size_t size;
    uint8_t *mark; /* a byte that stays with the object; NULL if there is no object */
    bool is_pool;
};

/* Maps the heap as it is, or returns NULL. Needs the lock and a helper process. */
struct heap *heap_survey(struct scratch *scratch, bool may_fault);
/* Returns NULL if a part of the span is taken. */
struct region *heap_add_region(struct heap *heap, struct span span, enum region_kind kind);
void heap_add_slab(struct heap *heap, struct span span, size_t stride);
/* The live object that contains the address. */
struct object heap_object_at(struct heap *heap, uintptr_t address);

/* Adds the span to a set that lasts as long as the heap. False if a part of it was there. */
bool heap_add_to_set(struct heap *heap, struct ranges *set, uintptr_t start, size_t size);

/* Says that words may point here, besides into the heap. */
void heap_expect(struct heap *heap, uintptr_t start, size_t size);

/* A quick test, which sifts out nearly all numbers. */
static inline bool heap_may_point(const struct heap *heap, uintptr_t word)
{
    return word > UINT16_MAX && word >> 57 == 0 && heap->is_expected[(word >> ZONE_BITS) % ZONES];
}

/* The words of the line that contains the address, valid until the next read. Unreadable is 0. */
const uintptr_t *heap_line(struct heap *heap, uintptr_t address);

static inline uintptr_t heap_read(struct heap *heap, uintptr_t address)
{
    return heap_line(heap, address)[address % LINE / WORD];
}

/*
 * An interpreter keeps objects in pools of its own. This says whether the address lies in one, and
 * gives the object there, or an empty span if none is live.
 */
typedef bool pool_reader(struct heap *heap, uintptr_t address, struct span *object);
void heap_know_pools(pool_reader *reader);
bool heap_is_in_known_pool(struct heap *heap, uintptr_t address);
