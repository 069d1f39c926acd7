/* While no capture is open, no call needs to ask the runtime about its stream. */
#include "backends/hip/streams.h"

#include "backends/hip/runtime.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

#include <stdatomic.h>

void hip_use_stream(struct call *call, hipStream_t stream)
{
    call->stream = stream             ? (uintptr_t)stream
                   : call->per_thread ? STREAM_PER_THREAD
                                      : STREAM_LEGACY;
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    hipGraph_t graph = NULL;
    unsigned long long id = 0;
    if (capture_is_open() && call->stream != STREAM_LEGACY)
        ASK(call, hipStreamGetCaptureInfo_v2, (hipStream_t)call->stream, &status, &id, &graph, NULL,
            NULL);
    call->captured = status != hipStreamCaptureStatusNone;
    call->graph = call->captured ? (uintptr_t)graph : 0;
}

static PER_PROCESS _Atomic uintptr_t unsettled_stream;

void hip_capture_failed_to_end(const struct call *call)
{
    unsettled_stream = call->stream;
    /* Before ROCm 7, a question now would erase the error that the program has yet to read. */
    if (hip_release() >= 700)
        hip_settle_failed_capture();
}

void hip_settle_failed_capture(void)
{
    hipStream_t stream =
        (hipStream_t)(unsettled_stream ? atomic_exchange(&unsettled_stream, 0) : 0);
    if (!stream)
        return;
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    hip_asked(RUNTIME(hipStreamIsCapturing)(stream, &status));
    if (status != hipStreamCaptureStatusActive) /* ROCm 6 leaves it marked as invalidated */
        capture_ended(0);
}
