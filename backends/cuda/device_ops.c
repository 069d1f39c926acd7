/* Our own work on the GPU, done so that it breaks no capture and waits for no other stream. */
#include "backends/cuda/device_ops.h"

#include "backends/common/own_streams.h"
#include "backends/cuda/driver.h"
#include "core/base/compiler.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"

#include <stdatomic.h>
#include <unistd.h>

/* Notes a failure in the call, since it may be the first news of a kernel's fault. */
static bool done(struct call *call, CUresult result)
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
    if (!stream && done(call, DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING)))
        own_stream_set(cuda_current_context(), (uintptr_t)stream);
    return stream;
}

/* The context that has registered the page of breadcrumbs, and that page's device address. */
static PER_PROCESS _Atomic uintptr_t marks_context;
static PER_PROCESS _Atomic CUdeviceptr marks_on_device;

void cuda_forget_device_ops(uintptr_t context)
{
    own_stream_set(context, 0);
    if (context == marks_context) {
        marks_on_device = 0;
        marks_context = 0;
    }
}

bool cuda_synchronize(struct call *call, bool whole_device)
{
    CUDA_WORK_IN(0);
    return done(call, whole_device ? DRIVER(cuCtxSynchronize)()
                                   : DRIVER(cuStreamSynchronize)((CUstream)call->stream));
}

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    CUDA_WORK_IN(in_stream ? 0 : span.context);
    CUstream stream = in_stream ? (CUstream)call->stream : cuda_own_stream(call);
    size_t odd = span.start % 2;
    return stream &&
           (!odd || done(call, DRIVER(cuMemsetD8Async)(span.start, POISON >> 8, 1, stream))) &&
           done(call, DRIVER(cuMemsetD16Async)(span.start + odd, POISON, span.size / 2, stream)) &&
           (in_stream || done(call, DRIVER(cuStreamSynchronize)(stream)));
}

static bool read_back(struct call *call, struct device_span span, void *into)
{
    CUDA_WORK_IN(span.context);
    CUstream stream = cuda_own_stream(call);
    return stream &&
           done(call, DRIVER(cuMemcpyDtoHAsync_v2)(into, span.start, span.size, stream)) &&
           done(call, DRIVER(cuStreamSynchronize)(stream));
}

static bool fetch(struct call *call, struct device_span span, void *into)
{
    return done(call,
                DRIVER(cuMemcpyDtoHAsync_v2)(into, span.start, span.size, (CUstream)call->stream));
}

static bool pin(struct call *call, void *pages, size_t size)
{
    CUDA_WORK_IN(0);
    return done(call, DRIVER(cuMemHostRegister_v2)(pages, size, CU_MEMHOSTREGISTER_PORTABLE));
}

static void release(struct call *call, struct device_span span, bool is_pooled)
{
    CUDA_WORK_IN(span.context);
    CUstream stream = is_pooled ? cuda_own_stream(call) : NULL;
    if (stream && done(call, DRIVER(cuMemFreeAsync)(span.start, stream)))
        done(call, DRIVER(cuStreamSynchronize)(stream)); /* so that any stream can reuse it */
    else if (span.place.space == SPACE_PINNED && !is_pooled)
        done(call, DRIVER(cuMemFreeHost)((void *)span.start));
    else
        done(call, DRIVER(cuMemFree_v2)(span.start));
}

static bool mark(struct call *call, volatile uint32_t *where, uint32_t value)
{
    uintptr_t offset = (uintptr_t)where % getpagesize(), nobody = 0;
    if (!marks_context &&
        atomic_compare_exchange_strong(&marks_context, &nobody, cuda_current_context())) {
        CUDA_WORK_IN(0);
        void *page = (char *)where - offset;
        CUdeviceptr address = 0;
        if (done(call, DRIVER(cuMemHostRegister_v2)(page, getpagesize(),
                                                    CU_MEMHOSTREGISTER_PORTABLE |
                                                        CU_MEMHOSTREGISTER_DEVICEMAP)))
            DRIVER(cuMemHostGetDevicePointer_v2)(&address, page, 0);
        marks_on_device = address;
    }
    CUdeviceptr page = marks_on_device;
    return page && value &&
           done(call,
                DRIVER(cuStreamWriteValue32_v2)((CUstream)call->stream, page + offset, value, 0));
}

static uintptr_t reserve(struct call *call, size_t size)
{
    CUdeviceptr address = 0;
    return done(call, DRIVER(cuMemAddressReserve)(&address, size, 0, 0, 0)) ? address : 0;
}

/* The mapping holds the only reference, so that an unmap frees the memory. */
static bool map(struct call *call, struct device_span span)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, span.place.device}};
    CUmemGenericAllocationHandle memory = 0;
    if (!done(call, DRIVER(cuMemCreate)(&memory, span.size, &properties, 0)))
        return false;
    bool is_mapped = done(call, DRIVER(cuMemMap)(span.start, span.size, 0, memory, 0));
    DRIVER(cuMemRelease)(memory);
    return is_mapped;
}

static bool grant(struct call *call, struct device_span span, int device)
{
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return done(call, DRIVER(cuMemSetAccess)(span.start, span.size, &access, 1));
}

static void unmap(struct call *call, struct device_span span)
{
    done(call, DRIVER(cuMemUnmap)(span.start, span.size));
}

static void unreserve(struct call *call, struct device_span span)
{
    done(call, DRIVER(cuMemAddressFree)(span.start, span.size));
}

const struct device_ops cuda_device_ops = {
    .poison = poison,
    .read = read_back,
    .fetch = fetch,
    .pin = pin,
    .release = release,
    .mark = mark,
    .reserve = reserve,
    .map = map,
    .grant = grant,
    .unmap = unmap,
    .unreserve = unreserve,
};
