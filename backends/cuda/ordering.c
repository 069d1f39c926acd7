/* Hooks on waits, events and everything else that orders work. */
#include "backends/cuda/context_table.h"
#include "backends/cuda/hooks.h"
#include "backends/cuda/streams.h"

/* An OpenMP runtime's own waits are not events, but they may be the first to meet a fault. */
#define WAIT_SYMBOL(symbol, handler, flags, ...)                                     \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, symbol, handler, \
                (flags) | HOOK_OVERHEARD, __VA_ARGS__)

#define WAIT_HOOK(name, preparation, description, ...)                       \
    HOOK_HANDLER(CUresult, name, __VA_ARGS__);                               \
    WAIT_SYMBOL(name, name, 0, __VA_ARGS__);                                 \
    HOOK_HANDLER(CUresult, name, __VA_ARGS__)                                \
    {                                                                        \
        struct wait wait = description;                                      \
        if (!call->hides_inner)                                              \
            return AROUND((void)0, OUTCOME(result), ARGUMENTS(__VA_ARGS__)); \
        preparation;                                                         \
        return FORWARD_WAIT(&wait, ARGUMENTS(__VA_ARGS__));                  \
    }
#define STREAM_WAIT_HOOK(name)                                                            \
    WAIT_HOOK(name, cuda_use_stream(call, stream), {WAIT_FOR_STREAM}, (CUstream, stream)) \
    WAIT_SYMBOL(name##_ptsz, name, HOOK_PER_THREAD, (CUstream, stream));
#define EVENT_WAIT_HOOK(name) \
    WAIT_HOOK(name, , ((struct wait){WAIT_FOR_EVENT, (uintptr_t)event}), (CUevent, event))

STREAM_WAIT_HOOK(cuStreamSynchronize)
STREAM_WAIT_HOOK(cuStreamQuery)
EVENT_WAIT_HOOK(cuEventSynchronize)
EVENT_WAIT_HOOK(cuEventQuery)
WAIT_HOOK(cuCtxSynchronize, , {WAIT_FOR_DEVICE})
WAIT_HOOK(cuCtxSynchronize_v2,
          (call->device = cuda_device_of(context), call->context = cuda_separate_context(context)),
          {WAIT_FOR_DEVICE}, (CUcontext, context))

/* This call succeeds only once both events are over. */
CUDA_HOOK(cuEventElapsedTime, (float *, milliseconds), (CUevent, start), (CUevent, end))
{
    CUresult result = FORWARD(milliseconds, start, end);
    wait_end(call, &(struct wait){WAIT_FOR_EVENT, (uintptr_t)start}, OUTCOME(result));
    wait_end(call, &(struct wait){WAIT_FOR_EVENT, (uintptr_t)end}, OUTCOME(result));
    return result;
}
CUDA_ALIAS(cuEventElapsedTime_v2, cuEventElapsedTime, (float *, milliseconds), (CUevent, start),
           (CUevent, end));

static void batch_will_write(struct call *call, const CUstreamBatchMemOpParams *operations,
                             unsigned count)
{
    enum { LIMIT = 256 }; /* the driver refuses a batch of this length */
    for (unsigned i = 0; operations && count < LIMIT && i < count; i++)
        if (operations[i].operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 ||
            operations[i].operation == CU_STREAM_MEM_OP_WRITE_VALUE_64)
            stream_will_write(call, operations[i].writeValue.address);
}

/* clang-format off */
ORDERING_HOOK(cuEventRecord, RECORDS(event), (CUevent, event), (CUstream, stream))
ORDERING_HOOK(cuEventRecordWithFlags, RECORDS(event), (CUevent, event), (CUstream, stream), (unsigned, flags))
ORDERING_HOOK(cuStreamWaitEvent, AWAITS(event), (CUstream, stream), (CUevent, event), (unsigned, flags))

SIGNALLING_HOOK(cuLaunchHostFunc, SIGNALS, (CUstream, stream), (CUhostFn, function), (void *, data))
SIGNALLING_HOOK(cuLaunchHostFunc_v2, SIGNALS, (CUstream, stream), (CUhostFn, function), (void *, data), (unsigned, mode))
SIGNALLING_HOOK(cuStreamAddCallback, SIGNALS, (CUstream, stream), (CUstreamCallback, function), (void *, data), (unsigned, flags))
SIGNALLING_HOOK(cuSignalExternalSemaphoresAsync, SIGNALS, (const CUexternalSemaphore *, semaphores),
                (const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *, how), (unsigned, count), (CUstream, stream))
ORDERING_HOOK(cuWaitExternalSemaphoresAsync, AWAITS(0), (const CUexternalSemaphore *, semaphores),
              (const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *, how), (unsigned, count), (CUstream, stream))

#define VALUE(type) (CUstream, stream), (CUdeviceptr, address), (type, value), (unsigned, flags)
#define MEMORY_OPERATIONS(version) \
    ORDERING_HOOK(cuStreamWaitValue32##version, AWAITS(0), VALUE(cuuint32_t)) \
    ORDERING_HOOK(cuStreamWaitValue64##version, AWAITS(0), VALUE(cuuint64_t)) \
    WRITING_HOOK(cuStreamWriteValue32##version, stream_will_write(call, address), WRITES(address), VALUE(cuuint32_t)) \
    WRITING_HOOK(cuStreamWriteValue64##version, stream_will_write(call, address), WRITES(address), VALUE(cuuint64_t)) \
    WRITING_HOOK(cuStreamBatchMemOp##version, batch_will_write(call, operations, count), (AWAITS(0), WRITES(0)), \
                 (CUstream, stream), (unsigned, count), (CUstreamBatchMemOpParams *, operations), (unsigned, flags))
MEMORY_OPERATIONS()
MEMORY_OPERATIONS(_v2)
/* clang-format on */

#if CUDA_VERSION >= 12050
#define CONTEXT_EVENT_HOOKS(prefix, type)                             \
    CUDA_HOOK(prefix##RecordEvent, (type, context), (CUevent, event)) \
    {                                                                 \
        event_escaped((uintptr_t)event);                              \
        return FORWARD(context, event);                               \
    }                                                                 \
    CUDA_HOOK(prefix##WaitEvent, (type, context), (CUevent, event))   \
    {                                                                 \
        streams_assume_finished();                                    \
        return FORWARD(context, event);                               \
    }

CONTEXT_EVENT_HOOKS(cuCtx, CUcontext)
CONTEXT_EVENT_HOOKS(cuGreenCtx, CUgreenCtx)
#endif
