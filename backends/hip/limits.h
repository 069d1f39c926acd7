/* What a device and a kernel allow of a launch. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Asks the runtime before a launch, since a question after a failed one would erase its error. */
void hip_prepare_limits(struct call *call, struct launch *launch);
void hip_launch_limits(struct call *call, const struct launch *launch,
                       struct launch_limits *limits);
