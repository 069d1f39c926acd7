/* Lists of pointer candidates: words that a kernel receives and that could be addresses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum candidate_origin {
    ORIGIN_ARGUMENT, /* a whole argument */
    ORIGIN_MEMBER,   /* inside one */
    ORIGIN_STAGED,   /* in a functor that was uploaded to a variable or a buffer */
    ORIGIN_TABLE,    /* in a small upload to a block that the kernel receives */
};

struct pointer_candidate {
    uintptr_t value;
    uint32_t offset;   /* within the argument or the upload */
    uint16_t argument; /* counted from 0 */
    uint8_t origin;    /* an enum candidate_origin */
    uint8_t kind;      /* for an argument, its enum parameter_kind */
};

enum { MOST_POINTER_CANDIDATES = 640 };

struct pointer_candidates {
    struct pointer_candidate *items;
    uint32_t count, capacity;
    bool is_partial; /* the kernel may have received more than these */
};

/* A full list becomes partial instead. */
static inline void candidates_add(struct pointer_candidates *list,
                                  struct pointer_candidate candidate)
{
    if (list->count < list->capacity)
        list->items[list->count++] = candidate;
    else
        list->is_partial = true;
}

/* A copy in the arena, of just the right size. It and candidates_free need the lock. */
struct pointer_candidates candidates_keep(const struct pointer_candidates *list);
void candidates_free(struct pointer_candidates *list);
