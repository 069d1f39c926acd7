/* Free lists by size over mapped chunks; large requests are mappings of their own. */
#include "core/arena.h"

#include "core/engine.h"

#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 16, LARGEST_SMALL = 4608, CHUNK = 1 << 21 };

struct spare {
    struct spare *next;
};

static struct spare *spares[LARGEST_SMALL / GRAIN + 1];
static char *chunk;
static size_t chunk_left;

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    engine_fail(ENGINE_OUT_OF_MEMORY);
    return NULL;
}

/* In one huge page, where the system has them: each launch looks at records all over it. */
COLD static char *map_chunk(void)
{
    char *room = map(2UL * CHUNK);
    if (!room)
        return NULL;
    char *start = room + -(uintptr_t)room % CHUNK;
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
        munmap(memory, size);
        return;
    }
    struct spare *spare = memory;
    spare->next = spares[grains(size)];
    spares[grains(size)] = spare;
}
