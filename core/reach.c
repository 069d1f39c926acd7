/*
 * A breadth-first search from the globals through the heap. It is short on purpose: a runtime's
 * own tables name every block, and a long enough path would always end up in them.
 */
#include "core/reach.h"

#include "core/engine.h"
#include "core/host.h"
#include "core/modules.h"
#include "core/resources.h"

#include <stdlib.h>

enum {
    MOST_HOPS = 5,
    MOST_OBJECTS = 1 << 17, /* and a few more for each live block or resource */
    MOST_HEAPS = 1 << 16,
    LARGEST_TABLE = 1 << 16, /* pinned or managed memory that is searched for addresses */
    WORD = sizeof(uintptr_t),
    PIECE_WORDS = 1 << 13,
    GUESSED_SIZE = 256, /* of an object, when malloc is not glibc's */
};

struct object {
    uintptr_t start;
    size_t size; /* 0 until the heap has been asked */
    size_t parent_size;
    uintptr_t global; /* where the path began; 0 if this is a module's globals */
    unsigned hops;
};

/* Lives in a mapping of its own, of which only the used part takes memory. */
struct search {
    size_t unheld;
    struct span blocks; /* the lowest and highest address of any live block */
    struct span heaps[MOST_HEAPS];
    size_t heap_count;
    uintptr_t piece[PIECE_WORDS];
    bool glibc_malloc;
    uintptr_t *seen; /* open addressing, twice the capacity */
    size_t capacity, queued;
    struct object queue[];
};

static bool add_heap(const struct mapping *mapping, void *data)
{
    struct search *search = data;
    if (mapping->heap && mapping->writable)
        search->heaps[search->heap_count++] = (struct span){mapping->start, mapping->end};
    return search->heap_count < MOST_HEAPS;
}

static bool is_in_heap(const struct search *search, uintptr_t address)
{
    size_t low = 0, high = search->heap_count;
    if (!high || address < search->heaps[0].start || address >= search->heaps[high - 1].end)
        return false;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (address >= search->heaps[middle].end)
            low = middle + 1;
        else
            high = middle;
    }
    return address >= search->heaps[low].start;
}

static void enqueue(struct search *search, struct object object)
{
    if (search->queued == search->capacity || object.hops > MOST_HOPS + 1)
        return;
    size_t slot = table_hash(&object.start, WORD) % (2 * search->capacity);
    for (; search->seen[slot]; slot = (slot + 1) % (2 * search->capacity))
        if (search->seen[slot] == object.start)
            return;
    search->seen[slot] = object.start;
    search->queue[search->queued++] = object;
}

/* The size of the glibc chunk in use that begins here, or 0. */
static size_t chunk_size(uintptr_t start)
{
    enum { PREVIOUS_IN_USE = 1, MAPPED = 2, FLAGS = 7, ALIGNMENT = 16 };
    size_t header = 0, next_header = 0;
    if (start % ALIGNMENT || !host_read(&header, start - WORD, WORD))
        return 0;
    size_t size = header & ~(size_t)FLAGS;
    if (size < (size_t)2 * ALIGNMENT || size % ALIGNMENT || size > (size_t)1 << 28)
        return 0;
    if (header & MAPPED)
        return size >= 4096 && (start - ALIGNMENT) % 4096 == 0 ? size - ALIGNMENT : 0;
    host_read(&next_header, start - WORD + size, WORD);
    return next_header & PREVIOUS_IN_USE ? size - WORD : 0;
}

static void hold(struct search *search, struct ownership *ownership, uintptr_t global)
{
    if (!ownership->holder) {
        ownership->holder = global;
        search->unheld--;
    }
}

static void follow(struct search *search, const struct object *from, uintptr_t word,
                   uintptr_t global)
{
    struct object next = {.parent_size = from->size, .global = global, .hops = from->hops + 1};
    struct block *block = NULL;
    if (word >= search->blocks.start && word < search->blocks.end)
        block = blocks_live_at(word);
    struct resource *resource = resources_find((struct handle){.value = word});
    if (resource)
        hold(search, &resource->ownership, global);
    if (block) {
        hold(search, &block->ownership, global);
        next.start = block->range.start;
        next.size = block->range.size;
        if (space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) &&
            next.size <= LARGEST_TABLE)
            enqueue(search, next);
    } else if (!resource && word % WORD == 0 && is_in_heap(search, word) &&
               !resources_is_opaque(word)) {
        next.start = word - word % ((size_t)2 * WORD); /* new[] keeps a count in front */
        enqueue(search, next);
    }
}

static void scan(struct search *search, struct object object)
{
    if (!object.size)
        object.size = search->glibc_malloc ? chunk_size(object.start) : GUESSED_SIZE;
    /* The nodes of a list or a tree are alike in size, and together count as one hop. */
    if (object.hops > 1 && object.size == object.parent_size)
        object.hops--;
    if (object.hops > MOST_HOPS)
        return;
    uintptr_t at = (object.start + WORD - 1) / WORD * WORD, end = object.start + object.size;
    for (; at + WORD <= end && search->unheld; at += sizeof search->piece) {
        size_t wanted = end - at < sizeof search->piece ? end - at : sizeof search->piece;
        size_t words = host_read(search->piece, at, wanted) / WORD;
        for (size_t i = 0; i < words; i++)
            if (search->piece[i] > UINT16_MAX && search->piece[i] >> 57 == 0)
                follow(search, &object, search->piece[i],
                       object.global ? object.global : at + i * WORD);
    }
}

static bool belongs_to_program(const struct module *module)
{
    static const char *const system_modules[] = {"libc.so", "libc-2", "ld-", "libunwind", NULL};
    uintptr_t ours = (uintptr_t)&blocks;
    if (!module_is_loaded(module) || module_is_among(module, system_modules) ||
        (ours >= module->extent.start && ours < module->extent.end))
        return false;
    BACKENDS_FOR_EACH(backend) {
        if (module_is_among(module, (*backend)->runtime_modules))
            return false;
    }
    return true;
}

/* The program's own file first, so that its globals are the ones named. */
static void enqueue_globals(struct search *search)
{
    for (const struct module *module = modules_newest(); module; module = module->older) {
        const struct span spans[] = {module->thread_locals, module->globals};
        for (size_t i = 0; i < LENGTH(spans) && belongs_to_program(module); i++)
            if (spans[i].end)
                enqueue(search, (struct object){.start = spans[i].start,
                                                .size = spans[i].end - spans[i].start});
    }
    for (size_t i = 0; i < search->queued / 2; i++) {
        struct object object = search->queue[i];
        search->queue[i] = search->queue[search->queued - 1 - i];
        search->queue[search->queued - 1 - i] = object;
    }
}

static size_t clear_holders(struct span *extent)
{
    size_t count = 0;
    BLOCKS_FOR_EACH(block) {
        /* A module's variables are never leaks, and need no holder. */
        block->ownership.holder = block_make(block) == BLOCK_GLOBAL ? block->range.start : 0;
        count += !block->ownership.holder;
        *extent = (struct span){extent->end ? extent->start : block->range.start,
                                range_end(&block->range)};
    }
    TABLE_FOR_EACH(struct resource, resource, &resources) {
        resource->ownership.holder = 0;
        count += !resource->handle.scope;
    }
    return count;
}

extern void *__libc_malloc(size_t size);

bool reach_mark_held(void)
{
    struct span extent = {0};
    size_t unheld = clear_holders(&extent), capacity = MOST_OBJECTS + 4 * unheld;
    if (!unheld)
        return true;
    size_t size = sizeof(struct search) + capacity * (sizeof(struct object) + (size_t)2 * WORD);
    struct search *search = host_can_read() ? arena_allocate(size) : NULL;
    if (!search)
        return false;
    search->unheld = unheld;
    search->blocks = extent;
    search->capacity = capacity;
    search->seen = (uintptr_t *)(search->queue + capacity);
    search->glibc_malloc = malloc == __libc_malloc;
    host_visit_mappings(add_heap, search);
    enqueue_globals(search);
    for (size_t i = 0; i < search->queued && search->unheld; i++)
        scan(search, search->queue[i]);
    arena_free(search, size);
    return true;
}
