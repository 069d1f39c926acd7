/*
 * Keeps a pool from handing a freed address out again at once. Call these without the lock, and
 * outside the pool's own.
 */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/operations.h"

/* Before each of the pool's allocations: gives back what has been withheld for long enough. */
void pool_quarantine_advance(pool_give_back *give_back);
/* Whether the pool has handed these bytes out too early. If so, the quarantine now holds them. */
bool pool_quarantine_admit(struct range range, uintptr_t stream, pool_give_back *give_back);
/* Gives back all that one pool has withheld. */
void pool_quarantine_empty(pool_give_back *give_back);
/*
 * The same for all pools on one GPU. The caller may hold a pool's lock for that GPU, so to take
 * another GPU's could deadlock.
 */
void pool_quarantine_empty_device(int device);
