/*
 * A program may set callbacks before Kokkos starts, and loading a tool overwrites them. A static
 * Kokkos exports no way to its table of callbacks, so we copy all its zero-initialised variables
 * just before it loads us. Afterwards the table is where our first callback lies, and the copy
 * shows what the program had put there.
 */
#include "backends/frameworks/kokkos/own_callbacks.h"

#include "core/host/address_space.h"

#include <string.h>
#include <sys/mman.h>

enum { TABLE_ENTRIES = 275 }; /* Kokkos_Profiling_EventSet is padded to this in every release */
enum { PIECE_WORDS = 512 };

static struct span saved_span;
static void **saved;

static size_t saved_size(void)
{
    return saved_span.end - saved_span.start;
}

/* Returns the number of words read. */
static size_t read_piece(void *piece[PIECE_WORDS], size_t word)
{
    size_t rest = saved_size() - word * WORD, most = (size_t)PIECE_WORDS * WORD;
    return host_read(piece, saved_span.start + word * WORD, rest < most ? rest : most) / WORD;
}

static void discard(void)
{
    if (saved)
        munmap(saved, saved_size());
    saved = NULL;
}

bool own_callbacks_save(struct span variables)
{
    discard();
    saved_span = (struct span){variables.start / WORD * WORD, variables.end / WORD * WORD};
    void **copy = mmap(NULL, saved_size(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED)
        return false;
    saved = copy;
    for (size_t word = 0; word < saved_size() / WORD; word += PIECE_WORDS) {
        void *piece[PIECE_WORDS];
        size_t size = read_piece(piece, word) * WORD;
        if (memcmp(saved + word, piece, size) != 0) /* pages of zeroes take no memory */
            memcpy(saved + word, piece, size);
    }
    return true;
}

static void **find_table(const void *first)
{
    size_t words = saved_size() / WORD;
    for (size_t word = 0; word < words; word += PIECE_WORDS) {
        void *piece[PIECE_WORDS];
        size_t count = read_piece(piece, word);
        for (size_t i = 0; i < count && word + i + TABLE_ENTRIES <= words; i++)
            if (piece[i] == first)
                return (void **)saved_span.start + word + i;
    }
    return NULL;
}

void **own_callbacks_visit(const void *first, void (*visit)(void **entry, void *own))
{
    void **table = saved ? find_table(first) : NULL;
    for (size_t i = 0; table && i < TABLE_ENTRIES; i++) {
        void *own = saved[table + i - (void **)saved_span.start];
        if (own)
            visit(&table[i], own);
    }
    discard();
    return table;
}
