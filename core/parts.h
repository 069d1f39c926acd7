/*
 * Records that no GPU runtime made: what a declared pool hands out, and named host memory. They lie
 * inside blocks or outside all, so they have an index of their own.
 */
#pragma once

#include "core/findings.h"

struct pool {
    struct range range;
    const char *name;
    size_t red_zone; /* bytes behind each of its parts that the pool leaves unused */
};

/* Call these without the engine's lock. */
void pool_declare(struct pool pool);
/* What is still allocated in it has leaked. */
void pool_end(struct call *call, uintptr_t address);
void part_allocated(struct call *call, enum make make, struct range range, const char *label);
/* Says whether there was such a part. */
bool part_freed(struct call *call, uintptr_t address);
bool pool_part_freed(struct call *call, uintptr_t address);

/* These need the lock. */
static inline struct block *parts_live_at(uintptr_t address)
{
    return (struct block *)ranges_containing(&parts.live, address);
}
/* The innermost live record that holds the address, or NULL. */
struct block *record_at(uintptr_t address);
struct block *record_live_or_freed_at(uintptr_t address);
/* The freed part of a pool that the address lies in. */
const struct block *parts_stale_at(uintptr_t address);
/* The live part that the range begins in and leaves. A pool may work on all of itself. */
const struct block *parts_overrun_by(uintptr_t start, size_t size);
bool parts_is_whole_pool(uintptr_t start, size_t size);
/* A block has ended, and takes along the parts and the pools that lay in it. */
void parts_end_with(const struct block *block);
