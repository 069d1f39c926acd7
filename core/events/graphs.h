/* For events in a capture whose graph the back end cannot read back. Call without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/graph_step.h"

static inline bool capture_takes_step(const struct call *call, enum outcome outcome)
{
    return call->graph && outcome == OUTCOME_DONE;
}

void capture_add_step(const struct call *call, struct step step);
