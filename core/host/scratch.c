/* A bump allocator. Unlike the arena, it does not stop the tracking when memory runs out. */
#include "core/host/scratch.h"

#include "core/base/rounding.h"

#include <sys/mman.h>

enum { GRAIN = 64, SMALLEST_PIECE = 1 << 20 };

void *scratch_allocate(struct scratch *scratch, size_t size)
{
    size = round_up(size, GRAIN);
    struct scratch_piece *piece = scratch->newest;
    if (!piece || piece->size - piece->used < size) {
        size_t room = (size + GRAIN) / SMALLEST_PIECE * SMALLEST_PIECE + SMALLEST_PIECE;
        piece = mmap(NULL, room, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (piece == MAP_FAILED) {
            scratch->ran_out = true;
            return NULL;
        }
        *piece = (struct scratch_piece){.older = scratch->newest, .size = room, .used = GRAIN};
        scratch->newest = piece;
    }
    piece->used += size;
    return (char *)piece + piece->used - size;
}

void scratch_release(struct scratch *scratch)
{
    for (struct scratch_piece *piece; (piece = scratch->newest);) {
        scratch->newest = piece->older;
        munmap(piece, piece->size);
    }
}
