/* Keeps freed blocks from the runtime for a while. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/model/paddings.h"

/* These two need the lock. */
bool quarantine_has_room(size_t bytes, size_t budget);
/* The bytes that strict mode holds, which its budget limits. */
extern size_t strict_cost;

/* Takes a padding that is marked as freed. */
void quarantine_admit(struct padding *padding);
/* Settles the blocks whose work has finished; all of them after a wait for the device. */
void quarantine_settle(struct call *call, bool device_is_idle);
/* Gives the oldest back until it is within its share of the budget. A free may wait for the GPU. */
void quarantine_trim(struct call *call, size_t budget, bool may_wait);
/* The context has taken its memory along, but not virtual memory. */
void quarantine_drop_context(struct call *call, uintptr_t context);
