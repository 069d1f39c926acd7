/* Hands the padded blocks of a loop out again, without the runtime. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/paddings.h"

/* What a request must have in common with a freed block to get it. All zero if it can get none. */
struct loop_key recycling_key(struct call *call, const struct allocation *allocation);
/* Gives the request a block that is already padded and poisoned, and says whether there was one. */
bool recycling_supply(struct call *call, struct allocation *allocation, struct loop_key key);
/* Whether the padding of a block that is being freed is to be recycled. Needs the lock. */
bool recycling_wants_locked(const struct call *call, struct padding *padding);
/* Keeps such a padding. If that fails after all, the caller must put it into the quarantine. */
bool recycling_keep(struct call *call, uintptr_t address, bool device_is_idle);
/* If a loop has lacked room, moves the blocks of loops that have ended to the quarantine. */
void recycling_make_room(struct call *call);
/* Moves the kept blocks of the context, or with 0 those of all contexts, to the quarantine. */
void recycling_empty(struct call *call, uintptr_t context);
/* The same for a context that has ended, whose memory cannot be read. */
void recycling_drop_context(const struct call *call, uintptr_t context);
