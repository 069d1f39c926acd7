/*
 * Records that no GPU runtime made: what a declared pool hands out, and named host memory. They lie
 * inside blocks or outside all, so they have an index of their own.
 */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

/* These need the lock. */
static inline struct block *suballocation_live_at(uintptr_t address)
{
    return (struct block *)ranges_containing(&suballocations.live, address);
}
/* The innermost live record that holds the address, or NULL. */
struct block *innermost_block_at(uintptr_t address);
struct block *innermost_live_or_freed_at(uintptr_t address);
/* The freed part of a pool that the address lies in. */
const struct block *suballocation_stale_at(uintptr_t address);
/* The live part that the range begins in and leaves. A pool may work on all of itself. */
const struct block *suballocation_overrun_by(uintptr_t start, size_t size);
bool pool_is_covered_by(uintptr_t start, size_t size);
/* A block has ended, and takes along the parts and the pools that lay in it. */
void suballocations_end_with(const struct block *block);

struct pool *pool_at(uintptr_t address);
/* Replaces the pools that it overlaps. NULL if it is empty, or memory ran out. */
struct pool *pool_add(struct pool declared);
/* Forgets the pool and all that it has handed out. */
void pool_forget(struct pool *pool);
