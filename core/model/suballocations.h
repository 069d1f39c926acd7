/*
 * Relates suballocations to the pools and blocks around them. A suballocation is memory that no GPU
 * runtime made: what a declared pool hands out, and named host memory. Needs the lock.
 */
#pragma once

#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/pools.h"

/* The live suballocation at the address, or else the live block, or NULL. */
struct block *innermost_block_at(uintptr_t address);
struct block *innermost_live_or_freed_at(uintptr_t address);
/* The freed suballocation at the address, if its pool still exists. */
const struct block *suballocation_stale_at(uintptr_t address);
/* The live suballocation that the bytes begin in and leave. A pool may work on all of itself. */
const struct block *suballocation_overrun_by(uintptr_t start, size_t size);

/* Replaces the pools that it overlaps. NULL if it is empty, or memory ran out. */
struct pool *pool_add(struct pool declared);
/* Forgets the pool and all that it has handed out. */
void pool_forget(struct pool *pool);
