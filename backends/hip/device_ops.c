/* Our own work on the GPU, done so that it breaks no capture and waits for no other stream. */
#include "backends/hip/device_ops.h"

#include "backends/common/own_handles.h"
#include "backends/hip/abi.h"
#include "backends/hip/reservations.h"
#include "backends/hip/runtime.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

#include <stdatomic.h>
#include <unistd.h>

/* Notes a failure in the call, since it may be the first news of a kernel's fault. */
static bool done(struct call *call, hipError_t result)
{
    if (result != hipSuccess) {
        call->own_result = result;
        hip_outcome(call, result);
    }
    return result == hipSuccess;
}

#define DO(name, ...) done(call, ASK(call, name, __VA_ARGS__))

/* Our work needs the relaxed capture mode and the right device. This is what to restore. */
struct thread_state {
    struct call *call;
    hipStreamCaptureMode mode;
    bool is_relaxed, has_moved;
};

static struct thread_state switch_thread(struct call *call, uintptr_t context)
{
    struct thread_state saved = {.call = call, .mode = hipStreamCaptureModeRelaxed};
    saved.is_relaxed = capture_is_open() && DO(hipThreadExchangeStreamCaptureMode, &saved.mode);
    saved.has_moved = context && context != hip_context(call) && DO(hipSetDevice, (int)context - 1);
    return saved;
}

static void restore_thread(struct thread_state *saved)
{
    if (saved->has_moved)
        RUNTIME(hipSetDevice)(saved->call->device);
    if (saved->is_relaxed)
        RUNTIME(hipThreadExchangeStreamCaptureMode)(&saved->mode);
}

/* Lasts until the end of the enclosing block. A context of 0 leaves the current one. */
#define WORK_IN(context)                                                         \
    struct thread_state saved __attribute__((cleanup(restore_thread), unused)) = \
        switch_thread(call, context)

/* NULL if none can be created. */
static hipStream_t own_stream(struct call *call, uintptr_t context)
{
    hipStream_t stream = (hipStream_t)own_stream_of(context);
    if (!stream && DO(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking))
        own_stream_set(context, (uintptr_t)stream);
    return stream;
}

/* ROCm 5 has no name for the legacy stream. */
static hipStream_t stream_of(const struct call *call)
{
    return call->stream == STREAM_LEGACY ? NULL : (hipStream_t)call->stream;
}

/* The context that has registered the page of breadcrumbs, and that page's device address. */
static PER_PROCESS _Atomic uintptr_t marks_context;
static PER_PROCESS _Atomic(char *) marks_on_device;

void hip_forget_device_ops(uintptr_t context)
{
    own_handles_forget(context);
    if (context == marks_context) {
        marks_on_device = NULL;
        marks_context = 0;
    }
}

bool hip_synchronize(struct call *call, bool whole_device)
{
    WORK_IN(0);
    return whole_device ? DO(hipDeviceSynchronize) : DO(hipStreamSynchronize, stream_of(call));
}

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    WORK_IN(in_stream ? 0 : span.context);
    hipStream_t stream = in_stream ? stream_of(call) : own_stream(call, span.context);
    size_t odd = span.start % 2;
    return (in_stream || stream) &&
           (!odd || DO(hipMemsetD8Async, (void *)span.start, POISON >> 8, 1, stream)) &&
           DO(hipMemsetD16Async, (void *)(span.start + odd), POISON, span.size / 2, stream) &&
           (in_stream || DO(hipStreamSynchronize, stream));
}

static bool read_back(struct call *call, struct device_span span, void *into)
{
    WORK_IN(span.context);
    hipStream_t stream = own_stream(call, span.context);
    return stream &&
           DO(hipMemcpyAsync, into, (void *)span.start, span.size, hipMemcpyDefault, stream) &&
           DO(hipStreamSynchronize, stream);
}

static void release(struct call *call, struct device_span span, bool is_pooled)
{
    WORK_IN(span.context);
    hipStream_t stream = is_pooled ? own_stream(call, span.context) : NULL;
    if (stream && DO(hipFreeAsync, (void *)span.start, stream))
        DO(hipStreamSynchronize, stream); /* so that any stream can reuse it */
    else if (span.place.space == SPACE_PINNED && !is_pooled)
        DO(hipHostFree, (void *)span.start);
    else
        DO(hipFree, (void *)span.start);
}

static bool mark(struct call *call, volatile uint32_t *where, uint32_t value)
{
    uintptr_t offset = (uintptr_t)where % getpagesize(), nobody = 0;
    if (!marks_context &&
        atomic_compare_exchange_strong(&marks_context, &nobody, hip_context(call))) {
        WORK_IN(0);
        void *page = (char *)where - offset, *address = NULL;
        DO(hipHostRegister, page, getpagesize(), hipHostRegisterPortable | hipHostRegisterMapped);
        DO(hipHostGetDevicePointer, &address, page, 0);
        marks_on_device = address;
    }
    char *page = marks_on_device;
    return page && value && DO(hipMemsetD32Async, page + offset, (int)value, 1, stream_of(call));
}

static uintptr_t reserve(struct call *call, size_t size)
{
    void *address = (void *)reservation_take(size);
    return address || DO(hipMemAddressReserve, &address, reservation_size(size), 0, NULL, 0)
               ? (uintptr_t)address
               : 0;
}

/* The mapping holds the only reference, so that an unmap frees the memory. */
static bool map(struct call *call, struct device_span span)
{
    struct hip_physical_properties properties = {
        .type = hipMemAllocationTypePinned,
        .location = {hipMemLocationTypeDevice, span.place.device}};
    hipMemGenericAllocationHandle_t memory = 0;
    if (!DO(hipMemCreate, &memory, span.size, (const void *)&properties, 0))
        return false;
    bool is_mapped = DO(hipMemMap, (void *)span.start, span.size, 0, memory, 0);
    DO(hipMemRelease, memory);
    return is_mapped;
}

static bool grant(struct call *call, struct device_span span, int device)
{
    hipMemAccessDesc access = {{hipMemLocationTypeDevice, device}, hipMemAccessFlagsProtReadWrite};
    return DO(hipMemSetAccess, (void *)span.start, span.size, &access, 1);
}

static void unmap(struct call *call, struct device_span span)
{
    DO(hipMemUnmap, (void *)span.start, span.size);
}

static void unreserve(struct call *call, struct device_span span)
{
    (void)call;
    reservation_keep(span.start, span.size);
}

/*
 * There is nothing for tensors. In some ROCm releases, a wait for an event fails or spoils a
 * capture once the event's stream is being captured, so their poison could not be ordered safely.
 */
const struct device_ops hip_device_ops = {
    .poison = poison,
    .read = read_back,
    .release = release,
    .mark = mark,
    .reserve = reserve,
    .map = map,
    .grant = grant,
    .unmap = unmap,
    .unreserve = unreserve,
};
