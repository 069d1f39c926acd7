/* What a launch and a graph's replay share. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/pointer_scan.h"

/* Before the real call. `graph` is 0 for a single kernel. */
void launches_open_locked(const struct call *call, const struct work *work,
                          const struct pointer_candidates *words, uintptr_t graph);
/* After it, with the number of kernels that it stands for. */
void launches_conclude(struct call *call, uint64_t count, enum outcome outcome);
