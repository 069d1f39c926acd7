/* Events that make blocks. Call them without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Optional: has a large allocation timed. */
void allocation_begin(struct call *call, const struct allocation *allocation);
/* Call it after the runtime has answered. The address is then the one to give the program. */
void allocation_made(struct call *call, struct allocation *allocation, enum outcome outcome);
/* A module was unloaded, and its global variables with it. */
void allocations_drop_module(uintptr_t module);
