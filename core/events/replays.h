/* The launch of a graph. Call these without the lock. */
#pragma once

#include "core/interface/call.h"

#include <stdint.h>

/* Before the runtime sees the replay, which a stale address may not survive. */
void graph_replay_begin(struct call *call, uintptr_t graph);

void graph_replay_end(struct call *call, uintptr_t graph, enum outcome outcome);
