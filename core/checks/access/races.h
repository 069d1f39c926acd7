/* Finds work on a block that nothing orders: stream-race. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

/* Call it before the launch is noted in the block's activity. */
void races_check_launch(const struct call *call, const struct work *launch,
                        const struct block *block);
/* Also remembers the copy, for the checks of later work. */
void races_check_copy(const struct call *call, struct block *block, bool fills_it);
void races_check_free(const struct call *call, const struct block *block);
/* Reports the call's work, unless that has been reported as a race already. */
void races_report_once(const struct call *call, const struct work *work, const struct work *earlier,
                       enum finding_reason reason, const struct block *block);
