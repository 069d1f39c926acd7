/* What the checked kernels of one context share. Needs deep mode's lock. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/operations.h"

struct deep_context {
    struct deep_context *next;
    uintptr_t context;
    struct channel *channel;
    void *memory;             /* the channel's memory, which is pinned in this context */
    CUdeviceptr log, state;   /* a violation_log and a check_state */
    unsigned architecture;    /* such as 90 */
    size_t most_shared_bytes; /* of a block */
    unsigned most_warps;      /* of a multiprocessor */
};

/* Returns the state of the current context, which the first call sets up. NULL if that fails. */
struct deep_context *deep_context_current(struct call *call);
/* Returns NULL if the channel's context has ended. */
const struct deep_context *deep_context_of_channel(const struct channel *channel);
/* Call it after the context has ended. The driver has freed the context's memory by then. */
void deep_context_forget(uintptr_t context);
