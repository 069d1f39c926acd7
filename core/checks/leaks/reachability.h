/* Finds the live blocks and resources whose addresses the program still holds. */
#pragma once

#include "core/host/address_space.h"

/* In place of a global's address, as ownership.holder. */
enum { HELD_BY_THREAD = 1 };

struct reach_request {
    uintptr_t context;  /* only what belongs to it is sought, unless this is 0 */
    bool keeps_holders; /* what an earlier search found is not sought again */
    bool is_last;       /* the process is ending */
    /* The calling thread's live stack begins here, or it has none if this is 0. */
    uintptr_t stack_pointer;
    /* Below this, a word of that stack may lead to objects, but holds no block by itself. */
    uintptr_t holding_frames;
    struct span registers;
};

enum reach_result {
    REACH_FAILED,
    REACH_GUESSED, /* the sizes of heap objects were not known */
    REACH_COMPLETE,
};

/* Sets ownership.holder of each, or clears it. Needs the lock. Safe in a handler. */
enum reach_result reach_mark_held(const struct reach_request *request);
