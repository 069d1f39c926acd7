/* The tables in which checked kernels look up an address. Needs the lock. */
#pragma once

#include "core/checks/inside/channels.h"
#include "core/model/block.h"

enum table_need { NEEDS_NO_TABLE, NEEDS_BLOCKS, NEEDS_TENSORS };

/* Returns a table of what is live now, for work enqueued at the moment. NULL without room. */
const struct bounds_table *bounds_table_for(struct channel *channel, enum table_need need,
                                            moment_t moment);

/* The range that a pointer to the allocation may reach. The tag has only its flags. */
struct bounds bounds_of_allocation(const struct block *allocation);
/* The bytes in front of a framework's array that are not its elements. */
size_t header_of_allocation(const struct block *allocation);
