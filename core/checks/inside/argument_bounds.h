/* Gives a checked launch the bounds of the pointers among its arguments. */
#pragma once

#include "core/checks/inside/launch_records.h"
#include "core/interface/call.h"

/*
 * Fills in all of launch->header but its table, and returns a new record, or NULL when memory ran
 * out. Call it without the lock.
 */
struct launch_record *argument_bounds_fill(struct call *call, const struct launch *launch,
                                           bool is_of_graph);
