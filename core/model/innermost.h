/*
 * The one look-up by which checks find the allocation at an address, so that none of them has to
 * know about pools. It is fast for addresses that keep coming. Needs the lock.
 */
#pragma once

#include "core/model/block.h"

/* All that an address lies in. Each member may be NULL. */
struct nesting {
    struct block *block; /* the live block of a runtime */
    /*
     * The innermost live allocation that has contents of its own: a tensor, or else the block. The
     * program may fill a block first and hand out parts later, so those share the block's contents.
     */
    struct block *owner;
    /* A suballocation further in: a live one of the program's, or one that is back in its pool. */
    struct block *part;
};

/* It does not look into the blocks of graphs' private pools. */
struct nesting nesting_at(uintptr_t address);

/* The owner, whose activity records the uses of the address. */
static inline struct block *allocation_at(uintptr_t address)
{
    return nesting_at(address).owner;
}

struct block *innermost_live_at(uintptr_t address);
struct block *innermost_live_or_freed_at(uintptr_t address);
/* As suballocation_around, if checks may look into the address's block, which may be NULL. */
struct block *innermost_around(const struct block *block, uintptr_t address);
/* As blocks_live_at, and faster. */
struct block *cached_block_at(uintptr_t address);
