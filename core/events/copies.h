/* Copies and memsets, and the checks on them. Call them without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

/* What all runtimes have in common. */
enum progress copy_usual_progress(const struct copy *copy);

/* Before the runtime sees the call, which a bad copy may not survive. */
void copy_begin(struct call *call, struct copy *copy);
void copy_end(struct call *call, struct copy *copy, enum outcome outcome);
