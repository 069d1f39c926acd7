/* The CUDA back end's table, and its own questions to the driver. */
#include "backends/cuda/driver.h"

#include "backends/cuda/device_ops.h"
#include "core/base/compiler.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/strict/policy.h"
#include "shim/loader/lookup.h"
#include "shim/loader/unknown_imports.h"

#include <stdatomic.h>

static CUresult not_found(void)
{
    return CUDA_ERROR_NOT_FOUND;
}

void *cuda_find_function(const char *name)
{
    void *function = lookup_in_loaded("libcuda.so.1", name);
    return function ? function : (void *)not_found;
}

static const char *fault_name(CUresult result)
{
    enum { TENSOR_MEMORY_LEAK = 721 }; /* from CUDA 12.8 */
    switch ((int)result) {
    case TENSOR_MEMORY_LEAK:
        return "tensor memory that it left allocated";
    case CUDA_ERROR_ILLEGAL_ADDRESS:
        return "an illegal address";
    case CUDA_ERROR_MISALIGNED_ADDRESS:
        return "a misaligned address";
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        return "an address in the wrong space";
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
        return "an illegal instruction";
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
        return "a stack overflow";
    case CUDA_ERROR_LAUNCH_FAILED:
        return "a trap or another failure";
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return "a timeout";
    case CUDA_ERROR_ASSERT:
        return "a failed assertion";
    default:
        return NULL;
    }
}

HOT enum outcome cuda_outcome(struct call *call, CUresult result)
{
    switch (result) {
    case CUDA_SUCCESS:
        return OUTCOME_DONE;
    case CUDA_ERROR_INVALID_VALUE:
        return OUTCOME_REFUSED;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return OUTCOME_NO_MEMORY;
    case CUDA_ERROR_DEINITIALIZED:
        return OUTCOME_SHUT_DOWN;
    default:
        if (!fault_name(result))
            return OUTCOME_FAILED;
        call->fault = fault_name(result);
        call->fault_is_access = result == CUDA_ERROR_ILLEGAL_ADDRESS;
        return OUTCOME_DEVICE_FAULT;
    }
}

uintptr_t cuda_current_context(void)
{
    CUcontext context = NULL;
    DRIVER(cuCtxGetCurrent)(&context);
    return (uintptr_t)context;
}

int cuda_current_device(void)
{
    CUdevice device = NO_DEVICE;
    DRIVER(cuCtxGetDevice)(&device);
    return device;
}

int cuda_device_of(CUcontext context)
{
    if (!context || DRIVER(cuCtxPushCurrent_v2)(context) != CUDA_SUCCESS)
        return context ? NO_DEVICE : cuda_current_device();
    int device = cuda_current_device();
    DRIVER(cuCtxPopCurrent_v2)(&context);
    return device;
}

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
    if (DRIVER(cuPointerGetAttributes)(5, asked, answers, address) != CUDA_SUCCESS)
        return RUNTIME_UNSURE;
    if (!type)
        return RUNTIME_DISOWNS_IT;
    enum space space = type == CU_MEMORYTYPE_HOST ? SPACE_PINNED : SPACE_DEVICE;
    location->place = place_of(managed ? SPACE_MANAGED : space, device);
    return RUNTIME_OWNS_IT;
}

struct place cuda_place_of_location(CUmemLocation location)
{
    return place_of(location.type == CU_MEM_LOCATION_TYPE_DEVICE ? SPACE_DEVICE : SPACE_PINNED,
                    location.id);
}

/* One GPU needs no asking, except that strict mode must not act for a call that has no context. */
HOT static void enter(struct call *call)
{
    static PER_PROCESS atomic_int devices;
    int count = devices;
    if (!count && DRIVER(cuDeviceGetCount)(&count) == CUDA_SUCCESS)
        devices = count;
    call->device = count == 1 && !strict_changes_blocks() ? 0 : cuda_current_device();
    call->context = cuda_separate_context(NULL);
}

int cuda_attribute(CUdevice_attribute name, int device)
{
    int value = 0;
    DRIVER(cuDeviceGetAttribute)(&value, name, device);
    return value;
}

static void describe_device(struct call *call, int device, struct device_traits *traits)
{
    size_t total = 0;
    CUmemAllocationProp memory = {CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
    traits->reads_pageable = cuda_attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);
    if (device == call->device)
        DRIVER(cuMemGetInfo_v2)(&traits->free_bytes, &total);
    if (cuda_attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device))
        DRIVER(cuMemGetAllocationGranularity)
    (&traits->granule, &memory, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
}

static void launch_limits(struct call *call, const struct launch *launch,
                          struct launch_limits *limits)
{
    for (int i = 0; i < 3; i++) {
        limits->block[i] = cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + i, call->device);
        limits->grid[i] = cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + i, call->device);
    }
    limits->threads = cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, call->device);

    CUfunction function = (CUfunction)launch->function;
    int threads = 0, shared_bytes = 0, resident = 0;
    if (DRIVER(cuFuncGetAttribute)(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function) !=
            CUDA_SUCCESS &&
        DRIVER(cuKernelGetFunction)(&function, (CUkernel)function) != CUDA_SUCCESS)
        return;
    DRIVER(cuFuncGetAttribute)(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    DRIVER(cuFuncGetAttribute)
    (&shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
    int block = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    if (launch->cooperative)
        DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)
    (&resident, function, block, launch->shared_bytes);
    limits->kernel_threads = threads;
    limits->shared_bytes = shared_bytes;
    limits->resident_blocks =
        (uint64_t)resident * cuda_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, call->device);
}

static bool frees_pooled_at_once(void)
{
    return true;
}

static const struct device_ops device_ops = {
    .poison = cuda_poison,
    .read = cuda_read,
    .release = cuda_release,
    .mark = cuda_mark,
    .reserve = cuda_reserve,
    .map = cuda_map,
    .grant = cuda_grant,
    .unmap = cuda_unmap,
    .unreserve = cuda_unreserve,
};

const struct backend cuda_backend = {
    .name = "cuda",
    .start = unknown_imports_relay,
    .enter = enter,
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
            .has_open_capture = cuda_has_open_capture,
        },
    .allocator = &cuda_allocator,
    .device_ops = &device_ops,
};
BACKEND_REGISTER(cuda_backend);
