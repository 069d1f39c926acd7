/* How far a copy has come when the runtime returns. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

enum progress hip_progress(const struct call *call, const struct copy *copy);

/* The program is setting HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, which makes copies of a block wait. */
void hip_note_synchronous_memory(void);
