/* Finds a graph that is replayed after one of its tensors was freed: use-after-free. */
#pragma once

#include "core/interface/call.h"
#include "core/model/graphs.h"

/* Before a replay. Needs the lock. */
void stale_graphs_check(const struct call *call, struct graph *graph);
