/* Free lists by size over mapped chunks; large requests are mappings of their own. */
#include "core/base/arena.h"

#include "core/base/compiler.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/base/tracking.h"

#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 16, LARGEST_SMALL = 4608, CHUNK = 1 << 21 };

struct spare {
    struct spare *next;
};

static struct ranges mappings;
static struct spare *spares[LARGEST_SMALL / GRAIN + 1];
static char *chunk;
static size_t chunk_left;

/* The entry of a mapping in the index lies behind the memory that was asked for. */
static size_t mapped_size(size_t size)
{
    return round_up(size, GRAIN) + sizeof(struct range);
}

static struct range *entry_of(char *memory, size_t size)
{
    return (struct range *)(memory + mapped_size(size)) - 1;
}

static void *map(size_t size)
{
    void *memory =
        mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        tracking_fail(OUT_OF_OWN_MEMORY);
        return NULL;
    }
    *entry_of(memory, size) = (struct range){(uintptr_t)memory, mapped_size(size)};
    ranges_insert(&mappings, entry_of(memory, size));
    return memory;
}

void arena_visit_mappings(void (*visit)(void *data, uintptr_t start, size_t size), void *data)
{
    for (const struct range *each = ranges_ceiling(&mappings, 0); each;
         each = ranges_ceiling(&mappings, range_end(each)))
        visit(data, each->start, each->size);
}

/* Asks for one huge page, since each launch reads records from all over the chunk. */
COLD static char *map_chunk(void)
{
    char *room = map(2UL * CHUNK);
    if (!room)
        return NULL;
    char *start = (char *)round_up((uintptr_t)room, CHUNK);
    madvise(start, CHUNK, MADV_HUGEPAGE);
    return start;
}

static size_t grains(size_t size)
{
    return size ? (size + GRAIN - 1) / GRAIN : 1;
}

void *arena_allocate(size_t size)
{
    if (size > LARGEST_SMALL)
        return map(size);
    struct spare *spare = spares[grains(size)];
    size_t rounded = grains(size) * GRAIN;
    if (spare) {
        spares[grains(size)] = spare->next;
        return memset(spare, 0, rounded);
    }
    if (chunk_left < rounded) {
        chunk = map_chunk();
        chunk_left = chunk ? CHUNK : 0;
        if (!chunk)
            return NULL;
    }
    chunk_left -= rounded;
    return chunk + chunk_left;
}

void arena_free(void *memory, size_t size)
{
    if (!memory)
        return;
    if (size > LARGEST_SMALL) {
        ranges_remove(&mappings, entry_of(memory, size));
        munmap(memory, mapped_size(size));
        return;
    }
    struct spare *spare = memory;
    spare->next = spares[grains(size)];
    spares[grains(size)] = spare;
}
