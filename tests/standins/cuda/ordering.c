/* The stand-in's waits and signals. All earlier work is over, so most have nothing to do. */
#include "tests/standins/cuda/standin.h"

#include <pthread.h>

_Thread_local bool in_callback;

/* The host learns of a kernel's fault when it waits or asks. */
#define HOST_WAIT     \
    {                 \
        return fault; \
    }
#define NOTHING_TO_DO        \
    {                        \
        return CUDA_SUCCESS; \
    }

/* clang-format off */
TWINS(cuStreamQuery, _ptsz, (CUstream, stream)) HOST_WAIT
FUNCTION(cuEventSynchronize, (CUevent, event)) HOST_WAIT
FUNCTION(cuEventQuery, (CUevent, event)) HOST_WAIT

TWINS(cuEventRecordWithFlags, _ptsz, (CUevent, event), (CUstream, stream), (unsigned, flags)) NOTHING_TO_DO
FUNCTION(cuCtxRecordEvent, (CUcontext, context), (CUevent, event)) NOTHING_TO_DO
FUNCTION(cuCtxWaitEvent, (CUcontext, context), (CUevent, event)) NOTHING_TO_DO
#if CUDA_VERSION >= 12050
FUNCTION(cuGreenCtxRecordEvent, (CUgreenCtx, green), (CUevent, event)) NOTHING_TO_DO
FUNCTION(cuGreenCtxWaitEvent, (CUgreenCtx, green), (CUevent, event)) NOTHING_TO_DO
#endif

TWINS(cuSignalExternalSemaphoresAsync, _ptsz, (const CUexternalSemaphore *, semaphores),
      (const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *, how), (unsigned, count), (CUstream, stream)) NOTHING_TO_DO
TWINS(cuWaitExternalSemaphoresAsync, _ptsz, (const CUexternalSemaphore *, semaphores),
      (const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *, how), (unsigned, count), (CUstream, stream)) NOTHING_TO_DO
    /* clang-format on */

    FUNCTION(cuCtxSynchronize_v2, (CUcontext, context))
{
    return cuCtxSynchronize();
}

TWO_NAMES(cuEventElapsedTime_v2, cuEventElapsedTime, (float *, milliseconds), (CUevent, start),
          (CUevent, end))
{
    *milliseconds = 0;
    return fault;
}

TWINS(cuStreamSynchronize, _ptsz, (CUstream, stream))
{
    late_memset_note_stream_wait(stream);
    return fault;
}

TWINS(cuEventRecord, _ptsz, (CUevent, event), (CUstream, stream))
{
    late_memset_note_record(stream, event);
    return CUDA_SUCCESS;
}

TWINS(cuStreamWaitEvent, _ptsz, (CUstream, stream), (CUevent, event), (unsigned, flags))
{
    late_memset_note_event_wait(event);
    return CUDA_SUCCESS;
}

static CUresult write_value(CUdeviceptr address, const void *value, size_t size)
{
    char *target = memory_reach(CU_MEMORYTYPE_DEVICE, address, size);
    if (target && !fault)
        memcpy(target, value, size);
    return target || fault ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* It waits for at least this value. No work is left to write one, so it refuses to hang. */
static CUresult await_value(CUdeviceptr address, uint64_t least, size_t size)
{
    uint64_t value = 0;
    const char *source = memory_reach(CU_MEMORYTYPE_DEVICE, address, size);
    if (!source)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(&value, source, size);
    return value >= least ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult operate(const CUstreamBatchMemOpParams *what)
{
    switch (what->operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
        return await_value(what->waitValue.address, what->waitValue.value, sizeof(cuuint32_t));
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
        return write_value(what->writeValue.address, &what->writeValue.value, sizeof(cuuint32_t));
    default:
        return CUDA_ERROR_NOT_SUPPORTED;
    }
}

#define VALUE(type) (CUstream, stream), (CUdeviceptr, address), (type, value), (unsigned, flags)
#define VALUE_OPERATIONS(bits, version)                                      \
    TWINS(cuStreamWriteValue##bits##version, _ptsz, VALUE(cuuint##bits##_t)) \
    {                                                                        \
        return write_value(address, &value, sizeof value);                   \
    }                                                                        \
    TWINS(cuStreamWaitValue##bits##version, _ptsz, VALUE(cuuint##bits##_t))  \
    {                                                                        \
        return await_value(address, value, sizeof value);                    \
    }
#define MEMORY_OPERATIONS(version)                                                   \
    VALUE_OPERATIONS(32, version)                                                    \
    VALUE_OPERATIONS(64, version)                                                    \
    TWINS(cuStreamBatchMemOp##version, _ptsz, (CUstream, stream), (unsigned, count), \
          (CUstreamBatchMemOpParams *, operations), (unsigned, flags))               \
    {                                                                                \
        CUresult result = CUDA_SUCCESS;                                              \
        for (unsigned i = 0; i < count && result == CUDA_SUCCESS; i++)               \
            result = operate(&operations[i]);                                        \
        return result;                                                               \
    }

MEMORY_OPERATIONS()
MEMORY_OPERATIONS(_v2)

/* It has one of the two kinds of function. */
struct callback {
    CUhostFn function;
    CUstreamCallback stream_function;
    CUstream stream;
    void *data;
};

static void *run_callback(void *data)
{
    const struct callback *callback = data;
    in_callback = true;
    if (callback->function)
        callback->function(callback->data);
    else
        callback->stream_function(callback->stream, fault, callback->data);
    return NULL;
}

/* On a thread of the driver's, as on a GPU. */
static CUresult call_back(struct callback callback)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_callback, &callback);
    pthread_join(thread, NULL);
    return CUDA_SUCCESS;
}

TWINS(cuLaunchHostFunc, _ptsz, (CUstream, stream), (CUhostFn, function), (void *, data))
{
    return call_back((struct callback){.function = function, .data = data});
}

TWINS(cuLaunchHostFunc_v2, _ptsz, (CUstream, stream), (CUhostFn, function), (void *, data),
      (unsigned, mode))
{
    return cuLaunchHostFunc(stream, function, data);
}

TWINS(cuStreamAddCallback, _ptsz, (CUstream, stream), (CUstreamCallback, function), (void *, data),
      (unsigned, flags))
{
    return call_back(
        (struct callback){.stream_function = function, .stream = stream, .data = data});
}
