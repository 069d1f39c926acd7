/* Deep mode's part in the other events. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Before the launch counts as a use of its blocks. Returns NULL if it cannot run with checks. */
struct launch_record *checked_launch_begin(struct call *call, const struct launch *launch);
/* Once the launch has its place in its stream. */
void checked_launch_enqueued(struct launch_record *record, const struct launch *launch,
                             const struct work *work);
void checked_launch_count(const struct launch *launch);
void checked_replay_count(uintptr_t graph);
