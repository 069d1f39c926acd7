/* What the checked kernels of one context share. Needs deep mode's lock. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/operations.h"

struct deep_context {
    struct deep_context *next;
    uintptr_t context;
    struct channel *channel;
    void *memory;           /* the channel's */
    CUdeviceptr log, state; /* a violation_log and a check_state */
    unsigned architecture;
    size_t most_shared_bytes; /* of a block */
    unsigned most_warps;      /* of a multiprocessor */
};

/* Of the current context, which is set up at the first call. NULL if that fails. */
struct deep_context *deep_context_current(struct call *call);
/* NULL if it has ended. */
const struct deep_context *deep_context_of_channel(const struct channel *channel);
/* The context has ended, and has taken its memory along. */
void deep_context_forget(uintptr_t context);
