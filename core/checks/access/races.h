/* Finds work on a block that nothing orders: stream-race. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

/* Each comes before the work is noted in the block's activity. */
void races_check_launch(const struct call *call, const struct work *launch,
                        const struct block *block);
void races_check_copy(const struct call *call, const struct block *block, bool fills_it);
void races_check_free(const struct call *call, const struct block *block);
