/*
 * The blocks that runtimes have made, by address: the live ones, and a bounded history of freed
 * ones. What lies inside a block ends with it. Needs the lock.
 */
#pragma once

#include "core/model/block.h"

/* Replaces whatever it overlaps, live or freed. NULL when memory ran out. */
struct block *blocks_add(struct site *site, uintptr_t start, size_t size);
/* Moves a live block to the history. */
void blocks_retire(struct block *block);
/* Drops a block, live or freed, without a trace. */
void blocks_forget(struct block *block);

/* The look-ups return NULL if there is no such block. They do not look inside blocks. */
struct block *blocks_live_at(uintptr_t address);
/* Marks the report incomplete if the block that was there has left the history. */
struct block *blocks_freed_at(uintptr_t address);
/* The first live block that starts at or after the address. */
struct block *blocks_live_from(uintptr_t address);
/* The last live block that starts at or before the address. */
struct block *blocks_live_up_to(uintptr_t address);
/* The next live block. NULL for NULL. */
struct block *blocks_after(const struct block *block);

/* Changes whenever a block becomes live or stops being so. */
uint64_t blocks_version(void);
/* How many blocks were ever moved to the history. */
uint64_t blocks_retired_count(void);

/* The bounds of all blocks that there ever were, but for synthetic ones. 0 before the first. */
uintptr_t blocks_lowest_address(void);
uintptr_t blocks_highest_address(void);
bool blocks_bounds_include(uintptr_t address);
/* A quick test that spares most look-ups: false if no block can ever have been at the address. */
bool blocks_may_lie_at(uintptr_t address);

/* Visit the live ones by address. The body may retire or forget the one that it is given. */
#define BLOCKS_FOR_EACH(each) BLOCKS_FOR_EACH_FROM(each, blocks_live_from(0))
#define BLOCKS_FOR_EACH_FROM(each, first)                                 \
    for (struct block *each = (first), *after = blocks_after(each); each; \
         each = after, after = blocks_after(each))
