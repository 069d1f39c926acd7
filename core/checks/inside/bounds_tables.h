/* The tables in which checked kernels look up an address. Needs the lock. */
#pragma once

#include "core/checks/inside/channels.h"
#include "core/model/block.h"

enum table_need { NEEDS_NO_TABLE, NEEDS_BLOCKS, NEEDS_TENSORS };

/* A table of what is live now, for work that is enqueued at the moment. NULL if there is no room.
 */
const struct bounds_table *bounds_table_for(struct channel *channel, enum table_need need,
                                            moment_t moment);

/* All that a pointer to the allocation may reach. Only the flags of the tag are set. */
struct bounds bounds_of_allocation(const struct block *allocation);
/* The bytes in front of a framework's array that are not its elements. */
size_t header_of_allocation(const struct block *allocation);
