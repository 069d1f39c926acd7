/* A queue of objects, a set of those seen, and what glibc's malloc reveals about sizes. */
#include "core/heap.h"

#include "core/host.h"
#include "core/host_malloc.h"
#include "core/table.h"

enum {
    MOST_HEAPS = 1 << 16,
    LINE = 4096, /* no page is smaller, so a line is readable whole or not at all */
    LINES = 4096,
    LARGE_OBJECT = 1 << 18,
    ALIGNMENT = 16,
    GUESSED_SIZE = 256,      /* of an object, when malloc does not reveal it */
    CHAINED_LINES = 1 << 14, /* of the main heap, which may be too large to read whole */
};

/* Lives in a mapping of its own, of which only the used part takes memory. */
struct walk {
    struct span heaps[MOST_HEAPS];
    size_t heap_count;
    struct span chained;            /* where the large objects are known for sure */
    uintptr_t large[CHAINED_LINES]; /* the one that begins in each of its lines */
    uintptr_t cached[LINES], lines[LINES][LINE / WORD]; /* a system call a word would be slow */
    const struct object **seen;                         /* open addressing, twice the capacity */
    size_t capacity, allowed, queued, taken;
    struct object queue[];
};

static _Atomic(object_sizer *) size_in_pool;

void walk_know_pools(object_sizer *sizer)
{
    size_in_pool = sizer;
}

static size_t walk_size(size_t capacity)
{
    return sizeof(struct walk) + capacity * (sizeof(struct object) + (size_t)2 * WORD);
}

static bool add_heap(const struct mapping *mapping, void *data)
{
    struct walk *walk = data;
    if (mapping->main_heap && !walk->chained.start)
        walk->chained.start = mapping->start;
    if (mapping->heap && mapping->writable)
        walk->heaps[walk->heap_count++] = (struct span){mapping->start, mapping->end};
    return walk->heap_count < MOST_HEAPS;
}

static bool is_chunk_size(size_t size)
{
    return size >= (size_t)2 * ALIGNMENT && size % ALIGNMENT == 0;
}

/* Goes from chunk to chunk, and returns how far it got. A chain that breaks proves nothing. */
static uintptr_t chain_main_heap(struct walk *walk)
{
    uintptr_t first = walk->chained.start, end = (uintptr_t)__curbrk;
    uintptr_t limit =
        end - first < (size_t)CHAINED_LINES * LINE ? end : first + (size_t)CHAINED_LINES * LINE;
    for (uintptr_t start = first + ALIGNMENT, size = 0; start < limit; start += size) {
        size = walk_read(walk, start - WORD) & ~(size_t)CHUNK_FLAGS;
        if (!is_chunk_size(size) || size > end + ALIGNMENT - start)
            return 0;
        if (size >= LINE)
            walk->large[(start - first) / LINE] = start;
    }
    return limit;
}

struct walk *walk_begin(size_t capacity)
{
    struct walk *walk = host_can_read() ? arena_allocate(walk_size(capacity)) : NULL;
    if (walk) {
        walk->capacity = capacity;
        walk->seen = (const struct object **)(walk->queue + capacity);
        host_visit_mappings(add_heap, walk);
        walk->chained.end = chain_main_heap(walk);
    }
    return walk;
}

void walk_end(struct walk *walk)
{
    if (walk)
        arena_free(walk, walk_size(walk->capacity));
}

void walk_allow(struct walk *walk, size_t count)
{
    walk->allowed = walk->queued + count < walk->capacity ? walk->queued + count : walk->capacity;
}

static const struct object **slot_for(const struct walk *walk, uintptr_t start)
{
    size_t slot = table_hash(&start, WORD) % (2 * walk->capacity);
    while (walk->seen[slot] && walk->seen[slot]->start != start)
        slot = (slot + 1) % (2 * walk->capacity);
    return &walk->seen[slot];
}

bool walk_has_seen(const struct walk *walk, uintptr_t start)
{
    return *slot_for(walk, start);
}

void walk_add(struct walk *walk, struct object object)
{
    const struct object **slot = slot_for(walk, object.start);
    if ((!*slot || object.hops < (*slot)->hops) && object.start && walk->queued < walk->allowed) {
        *slot = &walk->queue[walk->queued];
        walk->queue[walk->queued++] = object;
    }
}

struct object *walk_next(struct walk *walk)
{
    return walk->taken < walk->queued ? &walk->queue[walk->taken++] : NULL;
}

uintptr_t walk_read(struct walk *walk, uintptr_t address)
{
    uintptr_t start = address - address % LINE;
    size_t slot = start / LINE % LINES;
    if (walk->cached[slot] != start && !host_read(walk->lines[slot], start, LINE))
        memset(walk->lines[slot], 0, LINE);
    walk->cached[slot] = start;
    return walk->lines[slot][address % LINE / WORD];
}

static void visit_span(struct walk *walk, const struct object *object, struct span span,
                       word_visitor *visit, void *data)
{
    for (uintptr_t at = (span.start + WORD - 1) / WORD * WORD; at + WORD <= span.end; at += WORD) {
        uintptr_t word = walk_read(walk, at);
        if (walk_may_be_address(word))
            visit(data, object, at, word);
    }
}

/* Vendor libraries have hundreds of megabytes of globals, nearly all as they are on disk. */
void walk_words(struct walk *walk, const struct object *object, word_visitor *visit, void *data)
{
    struct span rest = {object->start, object->start + object->size};
    while (rest.start < rest.end) {
        struct span written = object->size < LARGE_OBJECT ? rest : host_first_written(rest);
        visit_span(walk, object, written, visit, data);
        rest.start = written.end;
    }
}

uintptr_t walk_object_at(const struct walk *walk, uintptr_t word)
{
    size_t low = 0, high = walk->heap_count;
    if (word % WORD || !high || word >= walk->heaps[high - 1].end)
        return 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (word >= walk->heaps[middle].end)
            low = middle + 1;
        else
            high = middle;
    }
    /* Rounding down finds the count that new[] keeps in front of its elements. */
    return word >= walk->heaps[low].start ? word - word % ALIGNMENT : 0;
}

/* A stale pointer may follow a word that looks like a header, and take in half of the heap. */
static bool is_false_large(const struct walk *walk, uintptr_t start)
{
    return start >= walk->chained.start && start < walk->chained.end &&
           walk->large[(start - walk->chained.start) / LINE] != start;
}

static size_t size_in_header(struct walk *walk, uintptr_t start)
{
    size_t header = walk_read(walk, start - WORD);
    size_t size = header & ~(size_t)CHUNK_FLAGS;
    if (!is_chunk_size(size) || size > (size_t)1 << 28 ||
        (size >= LINE && is_false_large(walk, start)))
        return 0;
    if (header & CHUNK_MAPPED)
        return (start - ALIGNMENT) % LINE == 0 ? size - ALIGNMENT : 0;
    return walk_read(walk, start - WORD + size) & CHUNK_PREVIOUS_IN_USE ? size - WORD : 0;
}

size_t walk_object_size(struct walk *walk, uintptr_t start)
{
    size_t size = 0;
    if (size_in_pool && (*size_in_pool)(walk, start, &size))
        return size;
    if (host_malloc() == MALLOC_GLIBC)
        return size_in_header(walk, start);
    return host_malloc() == MALLOC_SANITIZER ? host_malloc_ask_sanitizer(start) : GUESSED_SIZE;
}
