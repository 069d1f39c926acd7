/*
 * Finds writes to the red zones behind a framework's tensors: out-of-bounds. Call these without the
 * lock, except where a name says otherwise.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/launch_targets.h"

/* Before the launch is forwarded, and after it. */
void tensor_zones_note_launch_locked(const struct call *call, const struct work *launch,
                                     const struct kernel *kernel,
                                     const struct launch_targets *targets);
void tensor_zones_after_launch(struct call *call);
/* Before the pool can hand the memory out again. */
void tensor_zones_before_free(struct call *call, uintptr_t address);
/* At exit, for the tensors that are still live. */
void tensor_zones_read_remaining(struct call *call);
bool tensor_zones_have_work(const struct backend *backend);
/* Judges the red zones that have arrived. */
void tensor_zones_judge_locked(void);
