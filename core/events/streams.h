/* Waits that other events make or imply. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* The call has waited for all that comes before its own work. */
void stream_drained(struct call *call);
/* Waits on the core's own behalf. False if that failed, or would have broken a capture. */
bool wait_now(struct call *call, enum wait_kind kind);
