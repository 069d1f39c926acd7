/* Says which limit a refused launch broke: invalid-launch. Call it without the engine's lock. */
#pragma once

#include "core/launches.h"

void launch_limits_check(struct call *call, const struct launch *launch);
