/* Hooks on waits, events and everything else that orders work. */
#include "backends/cuda/driver.h"
#include "core/events/events.h"
#include "core/events/streams.h"
#include "core/interface/operations.h"

/* A wait that an OpenMP runtime makes is hidden from us, but its news of a fault must not be. */
#define WAIT_SYMBOL(symbol, handler, flags, ...)                                     \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, symbol, handler, \
                (flags) | HOOK_OVERHEARD, __VA_ARGS__)

#define WAIT_HOOK(name, preparation, description, ...)                       \
    HOOK_HANDLER(CUresult, name, __VA_ARGS__);                               \
    WAIT_SYMBOL(name, name, 0, __VA_ARGS__);                                 \
    HOOK_HANDLER(CUresult, name, __VA_ARGS__)                                \
    {                                                                        \
        struct wait wait = description;                                      \
        if (!call->guarding)                                                 \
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

/* It succeeds only once both events are over. */
CUDA_HOOK(cuEventElapsedTime, (float *, milliseconds), (CUevent, start), (CUevent, end))
{
    CUresult result = FORWARD(milliseconds, start, end);
    wait_end(call, &(struct wait){WAIT_FOR_EVENT, (uintptr_t)start}, OUTCOME(result));
    wait_end(call, &(struct wait){WAIT_FOR_EVENT, (uintptr_t)end}, OUTCOME(result));
    return result;
}
CUDA_ALIAS(cuEventElapsedTime_v2, cuEventElapsedTime, (float *, milliseconds), (CUevent, start),
           (CUevent, end));

#define STREAM_HOOK(name, effect, ...)                                                \
    CUDA_TWINS(name, _ptsz, __VA_ARGS__)                                              \
    {                                                                                 \
        return AROUND(cuda_use_stream(call, stream), effect, ARGUMENTS(__VA_ARGS__)); \
    }
#define RECORDS event_recorded(call, (uintptr_t)event, OUTCOME(result))
#define AWAITS(event) event_awaited(call, (uintptr_t)(event), OUTCOME(result))
#define SIGNALS stream_signals_host(call, OUTCOME(result))
#define WRITES(address) (SIGNALS, memory_written_unseen(address))

/* clang-format off */
STREAM_HOOK(cuEventRecord, RECORDS, (CUevent, event), (CUstream, stream))
STREAM_HOOK(cuEventRecordWithFlags, RECORDS, (CUevent, event), (CUstream, stream), (unsigned, flags))
STREAM_HOOK(cuStreamWaitEvent, AWAITS(event), (CUstream, stream), (CUevent, event), (unsigned, flags))

STREAM_HOOK(cuLaunchHostFunc, SIGNALS, (CUstream, stream), (CUhostFn, function), (void *, data))
STREAM_HOOK(cuLaunchHostFunc_v2, SIGNALS, (CUstream, stream), (CUhostFn, function), (void *, data), (unsigned, mode))
STREAM_HOOK(cuStreamAddCallback, SIGNALS, (CUstream, stream), (CUstreamCallback, function), (void *, data), (unsigned, flags))
STREAM_HOOK(cuSignalExternalSemaphoresAsync, SIGNALS, (const CUexternalSemaphore *, semaphores),
            (const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *, how), (unsigned, count), (CUstream, stream))
STREAM_HOOK(cuWaitExternalSemaphoresAsync, AWAITS(0), (const CUexternalSemaphore *, semaphores),
            (const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *, how), (unsigned, count), (CUstream, stream))

#define VALUE(type) (CUstream, stream), (CUdeviceptr, address), (type, value), (unsigned, flags)
#define MEMORY_OPERATIONS(version) \
    STREAM_HOOK(cuStreamWaitValue32##version, AWAITS(0), VALUE(cuuint32_t)) \
    STREAM_HOOK(cuStreamWaitValue64##version, AWAITS(0), VALUE(cuuint64_t)) \
    STREAM_HOOK(cuStreamWriteValue32##version, WRITES(address), VALUE(cuuint32_t)) \
    STREAM_HOOK(cuStreamWriteValue64##version, WRITES(address), VALUE(cuuint64_t)) \
    STREAM_HOOK(cuStreamBatchMemOp##version, (AWAITS(0), WRITES(0)), (CUstream, stream), (unsigned, count), \
                (CUstreamBatchMemOpParams *, operations), (unsigned, flags))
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
