/* The pools that the program has declared, by address. Needs the lock. */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/operations.h"

/* These return NULL if there is none. */
struct pool *pool_at(uintptr_t address);
struct pool *pool_overlapping(const struct range *range);
/* Whether the bytes are the whole of a pool. */
bool pool_is_covered_by(uintptr_t start, size_t size);

/* These leave a pool's suballocations alone; pool_add and pool_forget deal with both. */
struct pool *pools_insert(struct pool declared);
void pools_remove(struct pool *pool);
void pools_remove_inside(const struct range *range);
