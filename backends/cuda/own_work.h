/* Helps our own work on the GPU to break no capture, and to wait for no other stream. */
#pragma once

#include "backends/cuda/driver.h"

/* Our work needs the relaxed capture mode and the right context. This is what to restore. */
struct thread_state {
    CUstreamCaptureMode mode;
    bool has_pushed;
};
struct thread_state cuda_switch_thread(uintptr_t context);
void cuda_restore_thread(struct thread_state *saved);
/* Lasts until the end of the enclosing block. A context of 0 leaves the current one. */
#define CUDA_WORK_IN(context)                                                         \
    struct thread_state saved __attribute__((cleanup(cuda_restore_thread), unused)) = \
        cuda_switch_thread(context)

/* A stream of ours in the current context. NULL if none can be created. */
CUstream cuda_own_stream(struct call *call);
/* Whether a call of ours succeeded. A failure is noted, as it may be the first news of a fault. */
bool cuda_succeeded(struct call *call, CUresult result);
