/* The HIP back end's table, and its own questions to the runtime. */
#include "backends/hip/runtime.h"

#include "backends/hip/device_ops.h"
#include "backends/hip/metadata.h"
#include "core/base/compiler.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "core/events/contexts.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/kernels.h"
#include "core/strict/sweeps.h"
#include "shim/loader/unknown_imports.h"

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

/*
 * Before ROCm 7 every call replaces the last error, so the call that we are about to forward will
 * cover our tracks. Since then only a failure does, and there is no way to put the old one back.
 */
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

static void learn_release(void)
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

/* Neither question fails where the program's own call would succeed. */
static void enter(struct call *call)
{
    if (!release)
        learn_release();
    RUNTIME(hipGetDevice)(&call->device);
}

enum outcome hip_outcome(struct call *call, hipError_t result)
{
    switch (result) {
    case hipSuccess:
        hip_note_captured_node(call);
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
        /* A launch also gets this code for a block that is too large for its kernel. */
        if (release < 700 || strstr(call->api, "Launch"))
            return OUTCOME_FAILED;
        call->fault = "a trap or another failure";
        return OUTCOME_DEVICE_FAULT;
    default:
        return OUTCOME_FAILED;
    }
}

static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    union {
        hipPointerAttribute_t all;
        int type; /* its name changed */
    } answer = {0};
    hipError_t result = ASK(call, hipPointerGetAttributes, &answer.all, (void *)address);
    if (result == hipErrorInvalidValue ||
        (result == hipSuccess && release >= 600 && answer.type == HIP6_UNREGISTERED))
        return RUNTIME_DISOWNS_IT;
    if (result != hipSuccess)
        return RUNTIME_UNSURE;
    bool pinned = answer.type == (release < 600 ? HIP5_HOST : HIP6_HOST);
    enum space space = answer.all.isManaged ? SPACE_MANAGED : pinned ? SPACE_PINNED : SPACE_DEVICE;
    void *start = NULL;
    *location = (struct location){place_of(space, answer.all.device)};
    /* With HMM, or for memory made below HIP, it answers with a range that covers everything. */
    if (ASK(call, hipMemGetAddressRange, &start, &location->size, (void *)address) != hipSuccess ||
        location->size > SIZE_MAX / 2) {
        location->size = 0;
        return RUNTIME_ACCEPTS_IT;
    }
    if (!start) /* registered memory */
        location->size = 0;
    location->start = (uintptr_t)start;
    return RUNTIME_OWNS_IT;
}

HIP_LASTING_HOOK(hipDeviceReset)
{
    sweep_all(call, hip_context(call));
    hipError_t result = FORWARD();
    if (result == hipSuccess) {
        hip_forget_device_ops(hip_context(call));
        kernels_unbind_all();
        context_destroyed(call, hip_context(call), true);
    }
    return result;
}

#define RESOLVER_HOOK(name, ...)                                               \
    HIP_HOOK(name, (const char *, symbol), (void **, function), __VA_ARGS__)   \
    {                                                                          \
        hipError_t result = FORWARD(symbol, function, ARGUMENTS(__VA_ARGS__)); \
        if (result == hipSuccess && function && *function)                     \
            resolved_function_watch(symbol, function);                         \
        return result;                                                         \
    }

RESOLVER_HOOK(hipGetProcAddress, (int, version), (uint64_t, flags), (void *, status))
RESOLVER_HOOK(hipGetProcAddress_spt, (int, version), (uint64_t, flags), (void *, status))
RESOLVER_HOOK(hipGetDriverEntryPoint, (unsigned long long, flags), (void *, status))
RESOLVER_HOOK(hipGetDriverEntryPoint_spt, (unsigned long long, flags), (void *, status))

/* The attributes have kept their numbers since ROCm 4.5, unlike hipDeviceProp_t its layout. */
int hip_attribute(int name, int device)
{
    int value = 0;
    return hip_asked(RUNTIME(hipDeviceGetAttribute)(&value, name, device)) == hipSuccess ? value
                                                                                         : 0;
}

/* The oldest form of the properties is exported by every release. They begin with a model's name.
 */
struct architecture hip_architecture(int device)
{
    enum { MODEL = 256, ROOM = 2048 };
    static _Atomic(hipError_t(*)(void *, int)) get_properties;
    if (!get_properties)
        get_properties = hip_find_function("hipGetDeviceProperties");
    _Alignas(16) char properties[ROOM] = "";
    struct architecture architecture = {""};
    hip_asked(get_properties(properties, device));
    const char *name = memmem(properties + MODEL, ROOM - MODEL - sizeof architecture, "gfx", 3);
    for (size_t i = 0; name && name[i] != ':' && name[i] && i + 1 < sizeof architecture.name; i++)
        architecture.name[i] = name[i];
    return architecture;
}

static void describe_device(struct call *call, int device, struct device_traits *traits)
{
    enum { GRANULE = 1 << 21 }; /* a multiple of what any release asks for */
    size_t total = 0;
    if (!hip_may_ask(call)) {
        traits->reads_pageable = true; /* for all we know */
        return;
    }
    traits->reads_pageable = hip_attribute(hipDeviceAttributePageableMemoryAccess, device);
    if (device == call->device)
        ASK(call, hipMemGetInfo, &traits->free_bytes, &total);
    if (release >= 600 && hip_attribute(HIP_HAS_VIRTUAL_MEMORY, device))
        traits->granule = GRANULE;
}

/* After a launch has failed, a question would erase its error. So hip_prepare_limits asks before.
 */
static void launch_limits(struct call *call, const struct launch *launch,
                          struct launch_limits *limits)
{
    static PER_THREAD struct launch_limits known;
    static PER_THREAD uint64_t architecture;
    static PER_THREAD int known_device = NO_DEVICE;
    if (known_device != call->device && hip_may_ask(call)) {
        known_device = call->device;
        architecture = metadata_hash(hip_architecture(call->device).name);
        for (int i = 0; i < 3; i++) {
            known.block[i] = hip_attribute(hipDeviceAttributeMaxBlockDimX + i, call->device);
            known.grid[i] = hip_attribute(hipDeviceAttributeMaxGridDimX + i, call->device);
        }
        known.threads = hip_attribute(hipDeviceAttributeMaxThreadsPerBlock, call->device);
        known.shared_bytes = hip_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock, call->device);
    }
    *limits = known;
    bool has_bounds = launch->kernel && launch->kernel->architecture == architecture;
    limits->kernel_threads = has_bounds ? launch->kernel->most_threads : 0;
    if (has_bounds && launch->kernel->shared_bytes < limits->shared_bytes)
        limits->shared_bytes -= launch->kernel->shared_bytes;
    if (launch->cooperative)
        limits->resident_blocks = launch->resident_blocks;
}

void hip_prepare_limits(struct call *call, struct launch *launch)
{
    int resident = 0, threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    launch_limits(call, launch, &(struct launch_limits){0});
    if (launch->cooperative && threads > 0 &&
        (ASK(call, hipOccupancyMaxActiveBlocksPerMultiprocessor, &resident,
             (void *)launch->function, threads, launch->shared_bytes) == hipSuccess))
        launch->resident_blocks =
            (uint64_t)resident * hip_attribute(hipDeviceAttributeMultiprocessorCount, call->device);
}

static bool frees_pooled_at_once(void)
{
    return release >= 700;
}

static const struct device_ops device_ops = {
    .poison = hip_poison,
    .read = hip_read,
    .release = hip_release_memory,
    .mark = hip_mark,
    .reserve = hip_reserve,
    .map = hip_map,
    .grant = hip_grant,
    .unmap = hip_unmap,
    .unreserve = hip_unreserve,
};

const struct backend hip_backend = {
    .name = "hip",
    .start = unknown_imports_relay,
    .enter = enter,
    .runtime =
        {
            .modules = (const char *const[]){"libamdhip64", "libhsa-runtime64", "libhsakmt",
                                             "libamd_comgr", "libLLVM", "libclang-cpp",
                                             "librocprofiler", "libroctracer", NULL},
            .aborts_in = (const char *const[]){"libhsa-runtime64", NULL},
            .accepts_bad_launches = true,
            .ipc_export = "IpcGetMemHandle",
        },
    .queries =
        {
            .locate = locate,
            .describe_device = describe_device,
            .launch_limits = launch_limits,
            .progress = hip_progress,
            .frees_pooled_at_once = frees_pooled_at_once,
            .synchronize = hip_synchronize,
            .has_open_capture = hip_has_open_capture,
        },
    .allocator = &hip_allocator,
    .device_ops = &device_ops,
};
BACKEND_REGISTER(hip_backend);
