/* Kernel launches. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

void launch_begin(struct call *call, const struct launch *launch);
void launch_end(struct call *call, const struct launch *launch, enum outcome outcome);
struct work;
struct pointer_candidates;
/* What a launch and a graph's replay share. The first needs the lock; see recent_launches_add. */
void launches_open(const struct call *call, const struct work *work,
                   const struct pointer_candidates *words, uintptr_t graph);
void launches_conclude(struct call *call, uint64_t count, enum outcome outcome);
