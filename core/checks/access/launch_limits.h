/* Says which limit a refused launch broke: invalid-launch. Call it without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

void launch_limits_check(struct call *call, const struct launch *launch);
