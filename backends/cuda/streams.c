/* While no capture is open, no call needs to ask the driver about its stream. */
#include "backends/cuda/streams.h"

#include "backends/cuda/driver.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

static CUstream explicit_stream(const struct call *call, CUstream stream)
{
    return stream ? stream : call->per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

HOT void cuda_use_stream(struct call *call, CUstream stream)
{
    stream = explicit_stream(call, stream);
    call->stream = (uintptr_t)stream;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (capture_is_open() && stream != CU_STREAM_LEGACY)
        DRIVER(cuStreamIsCapturing)(stream, &status);
    call->captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
}
