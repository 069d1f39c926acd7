/* The work that the core may ask of the device. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"

extern const struct device_ops cuda_device_ops;

bool cuda_synchronize(struct call *call, bool whole_device);
/* Forgets the stream and the page of breadcrumbs that we had in a context which has ended. */
void cuda_forget_device_ops(uintptr_t context);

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
