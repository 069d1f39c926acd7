/* Takes over the frees of padded blocks. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* May take the free over, or change the address that the runtime is to get. */
void strict_release(struct call *call, struct release *release, bool is_valid);
/* After the block has moved to the history. The caller has set release->device_is_idle. */
void strict_released(struct call *call, const struct release *release);
