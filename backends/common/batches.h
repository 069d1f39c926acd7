/* Batches of copies, which CUDA and HIP describe alike. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/*
 * When the runtime may read the source of one copy of a batch, or 0 if nothing says. The attributes
 * at index i hold for the copies from starts[i] on.
 */
int batch_source_order(const void *attributes, const size_t *starts, size_t count, size_t member);

/*
 * Reports one copy of a batch that the runtime has answered. Both events come after the call, since
 * a hook has no room to keep what copy_begin finds for a batch of any length.
 */
void batch_member_copied(struct call *call, struct copy copy, int source_order,
                         enum outcome outcome);
