/* Switches the thread's capture mode and context, and keeps a stream in each context. */
#include "backends/cuda/own_work.h"

#include "backends/common/own_handles.h"

bool cuda_succeeded(struct call *call, CUresult result)
{
    if (result != CUDA_SUCCESS)
        call->own_result = result;
    return cuda_outcome(call, result) == OUTCOME_DONE;
}

struct thread_state cuda_switch_thread(uintptr_t context)
{
    struct thread_state saved = {CU_STREAM_CAPTURE_MODE_RELAXED};
    DRIVER(cuThreadExchangeStreamCaptureMode)(&saved.mode);
    if (context && context != cuda_current_context())
        saved.has_pushed = DRIVER(cuCtxPushCurrent_v2)((CUcontext)context) == CUDA_SUCCESS;
    return saved;
}

void cuda_restore_thread(struct thread_state *saved)
{
    if (saved->has_pushed)
        DRIVER(cuCtxPopCurrent_v2)(&(CUcontext){NULL});
    DRIVER(cuThreadExchangeStreamCaptureMode)(&saved->mode);
}

CUstream cuda_own_stream(struct call *call)
{
    CUstream stream = (CUstream)own_stream_of(cuda_current_context());
    if (!stream && cuda_succeeded(call, DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING)))
        own_stream_set(cuda_current_context(), (uintptr_t)stream);
    return stream;
}
