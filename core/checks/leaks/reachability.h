/* Finds the live blocks and resources whose addresses the program still holds. */
#pragma once

#include "core/host/address_space.h"

struct reachability_request {
    uintptr_t context;  /* only what belongs to it is sought, unless this is 0 */
    bool keeps_holders; /* what an earlier search found is not sought again */
    bool is_last;       /* the process is ending */
    /* The calling thread's live stack begins here, or it has none if this is 0. */
    uintptr_t stack_pointer;
    /* Below this, a word of that stack may lead to objects, but holds no block by itself. */
    uintptr_t holding_frames;
    struct span registers;
};

enum reachability_result {
    REACHABILITY_FAILED,
    REACHABILITY_GUESSED, /* the sizes of heap objects were not known */
    REACHABILITY_COMPLETE,
};

/*
 * Sets the ownership.holder of each to the address of a global, to HELD_BY_THREAD, or to 0 if it is
 * lost. Needs the lock. Safe in a signal handler.
 */
enum reachability_result reachability_find_holders(const struct reachability_request *request);
