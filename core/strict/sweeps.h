/* When strict mode reads red zones and poison back. Call these without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

/* After a wait: checks the blocks whose work has finished, and tends the quarantine. */
void sweep_finished(struct call *call);
/* A last check of a context's blocks or, with 0, of all blocks of the call's back end. */
void sweep_all(struct call *call, uintptr_t context);
bool sweep_has_work(const struct backend *backend);
