/* Finds the runtime's functions, reads its results, and asks it the simplest questions. */
#include "backends/hip/runtime.h"

#include "backends/common/real_function.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "core/base/writer.h"
#include "core/interface/call.h"
#include "shim/loader/hook_table.h"

#include <stdatomic.h>
#include <string.h>

static atomic_int release;

static hipError_t not_supported(void)
{
    return hipErrorNotSupported;
}

void *hip_find_function(const char *name)
{
    const struct hook *hook = hook_named(name);
    void *function = hook_find_next(name, hook ? hook->exported : NULL);
    return function ? function : (void *)not_supported;
}

int hip_release(void)
{
    return release;
}

/* Before ROCm 7, the call that is about to be forwarded will replace the last error in any case. */
bool hip_may_ask(const struct call *call)
{
    return (release < 700 && !call->forwarded) || RUNTIME(hipPeekAtLastError)() == hipSuccess;
}

hipError_t hip_asked(hipError_t result)
{
    if (result != hipSuccess)
        RUNTIME(hipGetLastError)();
    return result;
}

void hip_learn_release(void)
{
    int version = 0;
    RUNTIME(hipRuntimeGetVersion)(&version);
    release = version >= 100000 ? version / 100000 : 1;
    if (release < 500 || release >= 800) {
        static char text[160];
        struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
        writer_format(&out,
                      "HIP %d.%d is a runtime that spacesan does not know; it knows 5 to 7, "
                      "and may miss calls",
                      release / 100, release % 100);
        tracking.used = true;
        tracking_gap(text);
    }
}

/* The node that a captured call has become is the one that the stream's next work depends on. */
static void note_captured_node(struct call *call)
{
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    hipGraph_t graph = NULL;
    unsigned long long id = 0;
    const hipGraphNode_t *last = NULL;
    size_t count = 0;
    if (call->graph && call->stream &&
        ASK(call, hipStreamGetCaptureInfo_v2, (hipStream_t)call->stream, &status, &id, &graph,
            &last, &count) == hipSuccess &&
        count)
        call->node = (uintptr_t)last[count - 1];
}

enum outcome hip_outcome(struct call *call, hipError_t result)
{
    switch (result) {
    case hipSuccess:
        note_captured_node(call);
        return OUTCOME_DONE;
    case hipErrorInvalidValue:
    case hipErrorInvalidConfiguration:
    case hipErrorCooperativeLaunchTooLarge:
        return OUTCOME_REFUSED;
    case hipErrorOutOfMemory:
        return OUTCOME_NO_MEMORY;
    case hipErrorDeinitialized:
        return OUTCOME_SHUT_DOWN;
    case hipErrorIllegalAddress:
        call->fault = "an illegal address";
        call->fault_is_access = true;
        return OUTCOME_DEVICE_FAULT;
    case hipErrorLaunchFailure:
        if (release < 700)
            return OUTCOME_FAILED;
        call->fault = "a trap or another failure";
        return OUTCOME_DEVICE_FAULT;
    default:
        return OUTCOME_FAILED;
    }
}

enum outcome hip_launch_outcome(struct call *call, hipError_t result)
{
    /* From a launch, this code may only mean that the block is too large for the kernel. */
    return result == hipErrorLaunchFailure ? OUTCOME_FAILED : hip_outcome(call, result);
}

/* Attributes have kept their numbers since ROCm 4.5, while hipDeviceProp_t has changed. */
int hip_attribute(int name, int device)
{
    int value = 0;
    return hip_asked(RUNTIME(hipDeviceGetAttribute)(&value, name, device)) == hipSuccess ? value
                                                                                         : 0;
}

/*
 * Every release exports the oldest form of hipDeviceProp_t, but the field's offset in it varies.
 * So the architecture is searched for, behind the model's name with which the struct begins.
 */
struct architecture hip_architecture(int device)
{
    enum { MODEL = 256, ROOM = 2048 };
    typedef hipError_t getter(void *, int);
    _Alignas(16) char properties[ROOM] = "";
    struct architecture architecture = {""};
    hip_asked(
        REAL_FUNCTION(getter *, hip_find_function, "hipGetDeviceProperties")(properties, device));
    const char *name = memmem(properties + MODEL, ROOM - MODEL - sizeof architecture, "gfx", 3);
    for (size_t i = 0; name && name[i] != ':' && name[i] && i + 1 < sizeof architecture.name; i++)
        architecture.name[i] = name[i];
    return architecture;
}
