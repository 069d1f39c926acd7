/* When strict mode looks at red zones and poison. Call these without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

/* The looks that had to wait for work to finish. */
void sweep_finished(struct call *call);
/* A last look at a context's blocks or, with 0, at all of the call's back end. */
void sweep_all(struct call *call, uintptr_t context);
bool sweep_has_work(const struct backend *backend);
