/* The CUDA back end's table, and its answers to the core's questions. */
#include "backends/cuda/backend.h"

#include "backends/common/libc_calls.h"
#include "backends/cuda/context_table.h"
#include "backends/cuda/device_ops.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/progress.h"
#include "core/base/compiler.h"
#include "core/events/events.h"
#include "shim/loader/unknown_imports.h"

#include <stdatomic.h>

static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    (void)call;
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0, managed = 0;
    int device = NO_DEVICE;
    void *answers[] = {&type, &managed, &device, &location->start, &location->size};
    if (DRIVER(cuPointerGetAttributes)(LENGTH(asked), asked, answers, address) != CUDA_SUCCESS)
        return RUNTIME_UNSURE;
    if (!type)
        return RUNTIME_DISOWNS_IT;
    enum space space = type == CU_MEMORYTYPE_HOST ? SPACE_PINNED : SPACE_DEVICE;
    location->place = place_of(managed ? SPACE_MANAGED : space, device);
    return RUNTIME_OWNS_IT;
}

/* With one GPU the driver is asked only if the core must know whether a context is current. */
HOT static void enter(struct call *call)
{
    static PER_PROCESS atomic_int devices;
    int count = devices;
    if (!count && DRIVER(cuDeviceGetCount)(&count) == CUDA_SUCCESS)
        devices = count;
    call->device = count == 1 && !calls_need_device() ? 0 : cuda_current_device();
    call->context = cuda_separate_context(NULL);
}

static void describe_device(struct call *call, int device, struct device_traits *traits)
{
    size_t total = 0;
    CUmemAllocationProp memory = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
    traits->reads_pageable = cuda_attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);
    if (device == call->device)
        DRIVER(cuMemGetInfo_v2)(&traits->free_bytes, &total);
    if (cuda_attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device))
        (void)DRIVER(cuMemGetAllocationGranularity)(&traits->granule, &memory,
                                                    CU_MEM_ALLOC_GRANULARITY_MINIMUM);
}

static void launch_limits(struct call *call, const struct launch *launch,
                          struct launch_limits *limits)
{
    for (int i = 0; i < 3; i++) {
        limits->block[i] = cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + i, call->device);
        limits->grid[i] = cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + i, call->device);
    }
    limits->threads = cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, call->device);

    CUfunction function = cuda_function_of(launch->function);
    if (!function)
        return;
    limits->kernel_threads =
        cuda_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    limits->shared_bytes =
        cuda_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    int resident = 0, threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    if (launch->cooperative &&
        DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&resident, function, threads,
                                                            launch->shared_bytes) == CUDA_SUCCESS)
        limits->resident_blocks =
            (uint64_t)resident *
            cuda_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, call->device);
}

static bool frees_pooled_at_once(void)
{
    return true;
}

const struct backend cuda_backend = {
    .name = "cuda",
    .start = unknown_imports_relay,
    .enter = enter,
    .before_closing_download = libc_calls_redirect_for_downloads,
    .runtime =
        {
            .modules =
                (const char *const[]){"libcuda.so", "libcudart", "libnvidia-", "libcupti", NULL},
            .ipc_export = "IpcGetMemHandle",
        },
    .queries =
        {
            .locate = locate,
            .describe_device = describe_device,
            .launch_limits = launch_limits,
            .progress = cuda_progress,
            .frees_pooled_at_once = frees_pooled_at_once,
            .synchronize = cuda_synchronize,
        },
    .device_ops = &cuda_device_ops,
};
BACKEND_REGISTER(cuda_backend);
