/* Fills, reads and maps memory for strict mode. */
#include "backends/cuda/device_ops.h"

#include "backends/common/own_handles.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/own_work.h"
#include "backends/cuda/scrubs.h"
#include "core/base/compiler.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"

#include <stdatomic.h>
#include <unistd.h>

/* The context that has registered the page of breadcrumbs, and that page's device address. */
static PER_PROCESS _Atomic uintptr_t marks_context;
static PER_PROCESS _Atomic CUdeviceptr marks_on_device;

void cuda_forget_device_ops(uintptr_t context)
{
    own_handles_forget(context);
    cuda_forget_scrubs(context);
    if (context == marks_context) {
        marks_on_device = 0;
        marks_context = 0;
    }
}

bool cuda_synchronize(struct call *call, bool whole_device)
{
    CUDA_WORK_IN(0);
    return cuda_succeeded(call, whole_device ? DRIVER(cuCtxSynchronize)()
                                             : DRIVER(cuStreamSynchronize)((CUstream)call->stream));
}

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    CUDA_WORK_IN(in_stream ? 0 : span.context);
    CUstream stream = in_stream ? (CUstream)call->stream : cuda_own_stream(call);
    size_t odd = span.start % 2;
    return stream &&
           (!odd ||
            cuda_succeeded(call, DRIVER(cuMemsetD8Async)(span.start, POISON >> 8, 1, stream))) &&
           cuda_succeeded(
               call, DRIVER(cuMemsetD16Async)(span.start + odd, POISON, span.size / 2, stream)) &&
           (in_stream || cuda_succeeded(call, DRIVER(cuStreamSynchronize)(stream)));
}

static bool read_back(struct call *call, struct device_span span, void *into)
{
    CUDA_WORK_IN(span.context);
    CUstream stream = cuda_own_stream(call);
    return stream &&
           cuda_succeeded(call,
                          DRIVER(cuMemcpyDtoHAsync_v2)(into, span.start, span.size, stream)) &&
           cuda_succeeded(call, DRIVER(cuStreamSynchronize)(stream));
}

static bool fetch(struct call *call, struct device_span span, void *into)
{
    return cuda_succeeded(
        call, DRIVER(cuMemcpyDtoHAsync_v2)(into, span.start, span.size, (CUstream)call->stream));
}

static bool pin(struct call *call, void *pages, size_t size)
{
    CUDA_WORK_IN(0);
    return cuda_succeeded(call,
                          DRIVER(cuMemHostRegister_v2)(pages, size, CU_MEMHOSTREGISTER_PORTABLE));
}

/* Creates it at its first use. NULL if that fails. */
static CUevent obtain_event(struct call *call, uintptr_t context, unsigned number)
{
    CUevent event = (CUevent)own_event_of(context, number);
    if (event)
        return event;
    if (!cuda_succeeded(call, DRIVER(cuEventCreate)(&event, CU_EVENT_DISABLE_TIMING)))
        return NULL;
    CUevent kept = (CUevent)own_event_offer(context, number, (uintptr_t)event);
    if (kept != event) /* another thread was first */
        DRIVER(cuEventDestroy_v2)(event);
    return kept;
}

static uintptr_t record(struct call *call, unsigned number)
{
    uintptr_t context = cuda_current_context();
    CUevent event = obtain_event(call, context, number);
    bool is_recorded =
        event && cuda_succeeded(call, DRIVER(cuEventRecord)(event, (CUstream)call->stream));
    return is_recorded ? context : 0;
}

static void await(struct call *call, uintptr_t context, unsigned number)
{
    CUDA_WORK_IN(0);
    CUevent event = (CUevent)own_event_of(context, number);
    if (event && call->stream)
        cuda_succeeded(call, DRIVER(cuStreamWaitEvent)((CUstream)call->stream, event, 0));
    else if (event)
        cuda_succeeded(call, DRIVER(cuEventSynchronize)(event));
}

static void release(struct call *call, struct device_span span, bool is_pooled)
{
    CUDA_WORK_IN(span.context);
    CUstream stream = is_pooled ? cuda_own_stream(call) : NULL;
    /* Only after a wait can any stream reuse the memory. */
    if (stream && cuda_succeeded(call, DRIVER(cuMemFreeAsync)(span.start, stream)))
        cuda_succeeded(call, DRIVER(cuStreamSynchronize)(stream));
    else if (span.place.space == SPACE_PINNED && !is_pooled)
        cuda_succeeded(call, DRIVER(cuMemFreeHost)((void *)span.start));
    else
        cuda_succeeded(call, DRIVER(cuMemFree_v2)(span.start));
}

static bool mark(struct call *call, volatile uint32_t *where, uint32_t value)
{
    uintptr_t offset = (uintptr_t)where % getpagesize(), nobody = 0;
    if (!marks_context &&
        atomic_compare_exchange_strong(&marks_context, &nobody, cuda_current_context())) {
        CUDA_WORK_IN(0);
        void *page = (char *)where - offset;
        CUdeviceptr address = 0;
        if (cuda_succeeded(call, DRIVER(cuMemHostRegister_v2)(page, getpagesize(),
                                                              CU_MEMHOSTREGISTER_PORTABLE |
                                                                  CU_MEMHOSTREGISTER_DEVICEMAP)))
            DRIVER(cuMemHostGetDevicePointer_v2)(&address, page, 0);
        marks_on_device = address;
    }
    CUdeviceptr page = marks_on_device;
    return page && value &&
           cuda_succeeded(call, DRIVER(cuStreamWriteValue32_v2)((CUstream)call->stream,
                                                                page + offset, value, 0));
}

static uintptr_t reserve(struct call *call, size_t size)
{
    CUdeviceptr address = 0;
    return cuda_succeeded(call, DRIVER(cuMemAddressReserve)(&address, size, 0, 0, 0)) ? address : 0;
}

/* The mapping holds the only reference, so that an unmap frees the memory. */
static bool map(struct call *call, struct device_span span)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, span.place.device}};
    CUmemGenericAllocationHandle memory = 0;
    if (!cuda_succeeded(call, DRIVER(cuMemCreate)(&memory, span.size, &properties, 0)))
        return false;
    bool is_mapped = cuda_succeeded(call, DRIVER(cuMemMap)(span.start, span.size, 0, memory, 0));
    DRIVER(cuMemRelease)(memory);
    return is_mapped;
}

static bool grant(struct call *call, struct device_span span, int device)
{
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return cuda_succeeded(call, DRIVER(cuMemSetAccess)(span.start, span.size, &access, 1));
}

static void unmap(struct call *call, struct device_span span)
{
    cuda_succeeded(call, DRIVER(cuMemUnmap)(span.start, span.size));
}

static void unreserve(struct call *call, struct device_span span)
{
    cuda_succeeded(call, DRIVER(cuMemAddressFree)(span.start, span.size));
}

const struct device_ops cuda_device_ops = {
    .poison = poison,
    .read = read_back,
    .fetch = fetch,
    .pin = pin,
    .record = record,
    .await = await,
    .release = release,
    .scrub = cuda_scrub,
    .prepare_scrubs = cuda_prepare_scrubs,
    .mark = mark,
    .reserve = reserve,
    .map = map,
    .grant = grant,
    .unmap = unmap,
    .unreserve = unreserve,
};
