/* Which memory belongs to which pool. Needs the lock. */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/operations.h"
#include "core/model/block.h"

/* A declared pool, and the suballocation that it lies in. Either may be NULL. */
struct pool_place {
    struct pool *pool;
    struct block *parent;
};

/* The innermost declared pool at the address. */
struct pool_place pool_at(uintptr_t address);
/* Replaces the pools beside it that it overlaps. NULL if it is empty, or memory ran out. */
struct pool *pool_add(struct pool declared);
/* Forgets the pool and all that it has handed out. */
void pool_forget(struct pool_place place);

/* Marks what lies under a new tensor as its pool's, and passes on to it what holds for that. */
void pool_claim_memory_of(struct block *tensor);
