/* The memory that a search has found but not yet scanned, and the scanning of it for pointers. */
#pragma once

#include "core/heap/heap.h"
#include "core/host/address_space.h"

/* Stands in for the address of a global where the root is a thread. */
enum { HELD_BY_THREAD = 1 };

/* A piece of memory to scan. */
struct scan {
    struct span span;
    uintptr_t origin; /* the global that led here, or HELD_BY_THREAD; 0 if these are globals */
    bool is_root, is_block, is_pool;
    bool is_dead_end;      /* its words hold blocks, but are not followed to other objects */
    bool is_indirect_only; /* its words are followed to objects, but hold no block themselves */
};

struct frontier {
    struct heap *heap;
    struct pending *small, *large, *spare;
    bool is_finished; /* the search has found all that it sought */
};

void frontier_push(struct frontier *frontier, struct scan scan);
/* Large blocks and objects are mostly numbers, so they come last, and only with `large_too`. */
bool frontier_pop(struct frontier *frontier, struct scan *scan, bool large_too);

typedef void word_visitor(void *data, const struct scan *in, uintptr_t at, uintptr_t word);
/* Calls the visitor with each word that could be an address, and where it lies. */
void frontier_scan(struct frontier *frontier, const struct scan *scan, word_visitor *visit,
                   void *data);
