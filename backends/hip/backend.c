/* The HIP back end's table, and its answers to the core's questions. */
#include "backends/hip/backend.h"

#include "backends/hip/abi.h"
#include "backends/hip/device_ops.h"
#include "backends/hip/limits.h"
#include "backends/hip/progress.h"
#include "backends/hip/runtime.h"
#include "backends/hip/streams.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "shim/loader/unknown_imports.h"

/* None of these questions fails where the program's own call would succeed. */
static void enter(struct call *call)
{
    if (!hip_release())
        hip_learn_release();
    hip_settle_failed_capture();
    RUNTIME(hipGetDevice)(&call->device);
}

static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    union {
        hipPointerAttribute_t all;
        int type; /* the first field, whose name differs between releases */
    } answer = {0};
    hipError_t result = ASK(call, hipPointerGetAttributes, &answer.all, (void *)address);
    if (result == hipErrorInvalidValue ||
        (result == hipSuccess && hip_release() >= 600 && answer.type == HIP6_UNREGISTERED))
        return RUNTIME_DISOWNS_IT;
    if (result != hipSuccess)
        return RUNTIME_UNSURE;
    bool pinned = answer.type == (hip_release() < 600 ? HIP5_HOST : HIP6_HOST);
    enum space space = answer.all.isManaged ? SPACE_MANAGED : pinned ? SPACE_PINNED : SPACE_DEVICE;
    void *start = NULL;
    *location = (struct location){place_of(space, answer.all.device)};
    /* With HMM, or for memory allocated through HSA, the range covers the whole address space. */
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

static void describe_device(struct call *call, int device, struct device_traits *traits)
{
    enum { GRANULE = 1 << 21 }; /* a multiple of what any release asks for */
    size_t total = 0;
    if (!hip_may_ask(call)) {
        traits->reads_pageable = true; /* the answer that accuses no launch */
        return;
    }
    traits->reads_pageable = hip_attribute(hipDeviceAttributePageableMemoryAccess, device);
    if (device == call->device)
        ASK(call, hipMemGetInfo, &traits->free_bytes, &total);
    if (hip_release() >= 600 && hip_attribute(HIP_HAS_VIRTUAL_MEMORY, device))
        traits->granule = GRANULE;
}

static bool frees_pooled_at_once(void)
{
    return hip_release() >= 700;
}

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
            .launch_limits = hip_launch_limits,
            .progress = hip_progress,
            .frees_pooled_at_once = frees_pooled_at_once,
            .synchronize = hip_synchronize,
        },
    .device_ops = &hip_device_ops,
};
BACKEND_REGISTER(hip_backend);
