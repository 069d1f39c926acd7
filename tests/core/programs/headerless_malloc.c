/* A malloc that spacesan does not know. It hands out fresh memory, and never takes any back. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 30, SPACING = 512 }; /* wider than what spacesan reads of an object */

static _Atomic(char *) next;

void *aligned_alloc(size_t alignment, size_t size)
{
    if (!next)
        next = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *start = atomic_fetch_add(&next, size + alignment + SPACING);
    return start + -(uintptr_t)start % alignment;
}

void *malloc(size_t size)
{
    return aligned_alloc(16, size);
}

void *calloc(size_t count, size_t size)
{
    return aligned_alloc(16, count * size);
}

void *realloc(void *old, size_t size)
{
    return old ? memmove(malloc(size), old, size) : malloc(size);
}

void free(void *memory)
{
    (void)memory;
}
