/* The memory that a search has yet to read, and the reading of it. */
#pragma once

#include "core/heap/heap.h"
#include "core/host/address_space.h"

struct walk_step {
    struct span span;
    uintptr_t origin; /* the root that led here, or 0 if these are globals */
    bool is_root, is_block, is_pool;
    bool only_holds; /* its words lead to no objects */
    bool only_leads; /* its words lead to objects, and hold nothing by themselves */
};

struct walk {
    struct heap *heap;
    struct pending *small, *large, *spare;
    bool is_over;
};

void walk_add(struct walk *walk, struct walk_step step);
/* Large blocks and objects are mostly numbers, so they come last, and only on request. */
bool walk_next(struct walk *walk, struct walk_step *step, bool large_too);

typedef void word_visitor(void *data, const struct walk_step *in, uintptr_t at, uintptr_t word);
/* Calls the visitor with each word that could be an address, and where it lies. */
void walk_words(struct walk *walk, const struct walk_step *step, word_visitor *visit, void *data);
