/* Gives a checked launch the bounds of the pointers among its arguments. Call it without the lock.
 */
#pragma once

#include "core/checks/inside/launch_records.h"
#include "core/interface/call.h"

/* Fills in launch->header but for its table, and returns a new record. NULL when memory ran out. */
struct launch_record *argument_bounds_fill(struct call *call, const struct launch *launch,
                                           bool is_of_graph);
