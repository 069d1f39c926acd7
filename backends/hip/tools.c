/* Our own work on the GPU, done so that it breaks no capture and waits for no other stream. */
#include "backends/hip/tools.h"

#include "backends/hip/runtime.h"
#include "backends/own_streams.h"
#include "core/engine.h"

#include <unistd.h>

static bool done(struct call *call, hipError_t result)
{
    if (result != hipSuccess)
        call->own_result = result;
    return result == hipSuccess || (hip_outcome(call, result), false);
}

#define DO(name, ...) done(call, ASK(call, name, __VA_ARGS__))

/* The thread's state while it works for us. */
struct visit {
    struct call *call;
    hipStreamCaptureMode mode;
    bool is_relaxed, has_moved;
};

static struct visit arrive(struct call *call, uintptr_t context)
{
    struct visit visit = {call, hipStreamCaptureModeRelaxed};
    visit.is_relaxed =
        hip_has_open_capture() && DO(hipThreadExchangeStreamCaptureMode, &visit.mode);
    visit.has_moved = context && context != hip_context(call) && DO(hipSetDevice, (int)context - 1);
    return visit;
}

static void depart(struct visit *visit)
{
    if (visit->has_moved)
        RUNTIME(hipSetDevice)(visit->call->device);
    if (visit->is_relaxed)
        RUNTIME(hipThreadExchangeStreamCaptureMode)(&visit->mode);
}

#define VISIT(context) \
    struct visit visit __attribute__((cleanup(depart), unused)) = arrive(call, context)

/* NULL if there can be none. */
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

static PER_PROCESS _Atomic uintptr_t marks_context; /* the one that has registered their page */
static PER_PROCESS _Atomic(char *) marks_on_device;

void hip_forget_tools(uintptr_t context)
{
    own_stream_set(context, 0);
    if (context == marks_context) {
        marks_on_device = NULL;
        marks_context = 0;
    }
}

bool hip_synchronize(struct call *call, bool whole_device)
{
    VISIT(0);
    return whole_device ? DO(hipDeviceSynchronize) : DO(hipStreamSynchronize, stream_of(call));
}

bool hip_poison(struct call *call, struct stretch stretch, bool in_stream)
{
    VISIT(in_stream ? 0 : stretch.context);
    hipStream_t stream = in_stream ? stream_of(call) : own_stream(call, stretch.context);
    size_t odd = stretch.start % 2;
    return (in_stream || stream) &&
           (!odd || DO(hipMemsetD8Async, (void *)stretch.start, POISON >> 8, 1, stream)) &&
           DO(hipMemsetD16Async, (void *)(stretch.start + odd), POISON, stretch.size / 2, stream) &&
           (in_stream || DO(hipStreamSynchronize, stream));
}

bool hip_read(struct call *call, struct stretch stretch, void *into)
{
    VISIT(stretch.context);
    hipStream_t stream = own_stream(call, stretch.context);
    return stream &&
           DO(hipMemcpyAsync, into, (void *)stretch.start, stretch.size, hipMemcpyDefault,
              stream) &&
           DO(hipStreamSynchronize, stream);
}

void hip_release_memory(struct call *call, struct stretch stretch, bool is_pooled)
{
    VISIT(stretch.context);
    hipStream_t stream = is_pooled ? own_stream(call, stretch.context) : NULL;
    if (stream && DO(hipFreeAsync, (void *)stretch.start, stream))
        DO(hipStreamSynchronize, stream); /* so that any stream may have it again */
    else if (stretch.place.space == SPACE_PINNED && !is_pooled)
        DO(hipHostFree, (void *)stretch.start);
    else
        DO(hipFree, (void *)stretch.start);
}

bool hip_mark(struct call *call, volatile uint32_t *where, uint32_t value)
{
    uintptr_t offset = (uintptr_t)where % getpagesize(), nobody = 0;
    if (!marks_context &&
        atomic_compare_exchange_strong(&marks_context, &nobody, hip_context(call))) {
        VISIT(0);
        void *page = (char *)where - offset, *address = NULL;
        DO(hipHostRegister, page, getpagesize(), hipHostRegisterPortable | hipHostRegisterMapped);
        DO(hipHostGetDevicePointer, &address, page, 0);
        marks_on_device = address;
    }
    char *page = marks_on_device;
    return page && value && DO(hipMemsetD32Async, page + offset, (int)value, 1, stream_of(call));
}

uintptr_t hip_reserve(struct call *call, size_t size)
{
    void *address = NULL;
    return DO(hipMemAddressReserve, &address, size, 0, NULL, 0) ? (uintptr_t)address : 0;
}

/* The mapping holds the only reference, so that an unmap frees the memory. */
bool hip_map(struct call *call, struct stretch stretch)
{
    struct hip_physical_properties properties = {
        hipMemAllocationTypePinned, 0, {hipMemLocationTypeDevice, stretch.place.device}};
    hipMemGenericAllocationHandle_t memory = 0;
    if (!DO(hipMemCreate, &memory, stretch.size, (const void *)&properties, 0))
        return false;
    bool is_mapped = DO(hipMemMap, (void *)stretch.start, stretch.size, 0, memory, 0);
    DO(hipMemRelease, memory);
    return is_mapped;
}

bool hip_grant(struct call *call, struct stretch stretch, int device)
{
    hipMemAccessDesc access = {{hipMemLocationTypeDevice, device}, hipMemAccessFlagsProtReadWrite};
    return DO(hipMemSetAccess, (void *)stretch.start, stretch.size, &access, 1);
}

void hip_unmap(struct call *call, struct stretch stretch)
{
    DO(hipMemUnmap, (void *)stretch.start, stretch.size);
}

void hip_unreserve(struct call *call, struct stretch stretch)
{
    DO(hipMemAddressFree, (void *)stretch.start, stretch.size);
}
