/* Finds the words that could be addresses in what a kernel is given. Needs the lock. */
#pragma once

#include "core/interface/operations.h"

enum candidate_origin {
    ORIGIN_ARGUMENT, /* a whole argument */
    ORIGIN_MEMBER,   /* inside one */
    ORIGIN_STAGED,   /* in a functor that was uploaded to a variable or a buffer */
    ORIGIN_TABLE,    /* in a small upload to a block that the kernel is given */
};

struct pointer_candidate {
    uintptr_t value;
    uint32_t offset;
    uint16_t argument;
    uint8_t origin, kind; /* a candidate_origin, and for an argument its parameter_kind */
};

enum { MOST_POINTER_CANDIDATES = 640 };
/* How far in front of its block the address of an array with a lower bound may lie. */
#define LARGEST_SHIFT ((uintptr_t)1 << 32)

struct pointer_candidates {
    struct pointer_candidate *items;
    uint32_t count, capacity;
    bool is_partial; /* the kernel may have been given more */
};

void candidates_add(struct pointer_candidates *words, struct pointer_candidate word);
/* The model gives all but the value, and the offset of the first byte. */
void candidates_scan(struct pointer_candidates *words, const void *bytes, size_t size,
                     struct pointer_candidate model);
void candidates_of_arguments(struct pointer_candidates *words, const struct launch *launch);

/* A copy in the arena, of just the right size. */
struct pointer_candidates candidates_keep(const struct pointer_candidates *words);
void candidates_free(struct pointer_candidates *words);
