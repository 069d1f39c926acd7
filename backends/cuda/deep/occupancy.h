/* How many registers and how much shared memory a launch can spare for the checks. */
#pragma once

#include "backends/cuda/deep/contexts.h"

static inline unsigned threads_of(const struct launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

/* The limit on a thread's registers for the checked copy of a kernel that was built with these. */
unsigned occupancy_most_registers(const struct deep_context *context, const struct launch *launch,
                                  unsigned registers);
/* The dynamic shared memory to launch with: the program's own, and the shadow of all. */
size_t shared_bytes_with_shadow(const struct launch *launch, size_t static_bytes);
bool occupancy_has_room_for_shadow(const struct deep_context *context, const struct launch *launch,
                                   size_t static_bytes);
/* False for a cooperative launch whose blocks could not all run at once with this function. */
bool occupancy_fits(const struct call *call, const struct launch *launch, CUfunction function,
                    size_t shared_bytes);
