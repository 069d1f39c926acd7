/* Events that make blocks. Call them without the engine's lock. */
#pragma once

#include "core/sites.h"

struct allocation {
    enum make make;
    struct place place;
    uintptr_t address;
    size_t size;
    uintptr_t context; /* destroying it frees the block; 0 if the block outlives contexts */
    const char *label;
    /* The physical memory of a BLOCK_MAPPED, the module of a BLOCK_GLOBAL, or the host's address
       of a BLOCK_VARIABLE. */
    uintptr_t owner;
    uintptr_t made_in; /* the current context, where that does not own the block */
    bool is_shared;    /* others may write it at any time */

    /* Strict mode's: all bytes at the address, those in front of the block, and the guard's. */
    size_t total, front, guard;
};

/* Optional: has a large allocation timed. */
void allocation_begin(struct call *call, const struct allocation *allocation);
/* Call it after the runtime has answered. The address is then the one to give the program. */
void allocation_made(struct call *call, struct allocation *allocation, enum outcome outcome);
void allocation_failed(struct call *call, struct place place, size_t size);
/* A module was unloaded, and its global variables with it. */
void allocations_drop_module(uintptr_t module);
