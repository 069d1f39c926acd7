/* What a GPU's hardware can do. Call it without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

/* The runtime is asked once. All zero if it cannot say. */
struct device_traits device_traits(struct call *call, int device);
