/*
 * Finds writes to the red zones that a program's own pool leaves behind its suballocations:
 * out-of-bounds. Call these without the lock.
 */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

/*
 * The red zone of the live suballocation at this address; empty if it can have none, or if it must
 * be poisoned and is not. Otherwise the call gets the back end and the device of the pool's block.
 */
struct device_span pool_zones_find(struct call *call, uintptr_t address, bool must_be_poisoned);
/* These two take such a zone, once the device is idle. */
void pool_zones_poison(struct call *call, uintptr_t address, struct device_span zone);
void pool_zones_check(struct call *call, uintptr_t address, struct device_span zone);
