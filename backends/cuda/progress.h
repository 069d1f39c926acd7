/* How far a copy has come when the driver returns. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

enum progress cuda_progress(const struct call *call, const struct copy *copy);

/* The program is setting CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, which makes copies of a block wait. */
void cuda_note_synchronous_memory(void);
/* Has the same effect on all memory of the current context. */
CUresult cuda_make_context_synchronous(void);
