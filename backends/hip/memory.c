/* Hooks that make and release memory with an address. */
#include "backends/hip/runtime.h"

enum { DEVICE_MAKES = ACCEPTS(BLOCK_DEVICE) | ACCEPTS(BLOCK_POOLED) };

static hipError_t allocated(struct call *call, hipError_t result, enum make make, enum space space,
                            uintptr_t address, size_t size)
{
    struct allocation allocation = {make, place_of(space, call->device), address, size,
                                    .context = hip_context(call)};
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}

/* The pool or the exporter chooses the place. Without a size, the runtime knows it. */
static hipError_t allocated_elsewhere(struct call *call, hipError_t result, enum make make,
                                      uintptr_t address, size_t size)
{
    struct location location = {place_of(SPACE_DEVICE, call->device)};
    if (address && !call->captured && hip_backend.locate(call, address, &location) != RUNTIME_OWNS_IT)
        location = (struct location){place_of(SPACE_DEVICE, call->device)};
    struct allocation allocation = {make, location.place, address, size ? size : location.size,
                                    .context = hip_context(call)};
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}

#define ALLOCATE_HOOK(name, make, space, ...)                                    \
    HIP_HOOK(name, (void **, address), (size_t, size)__VA_OPT__(, ) __VA_ARGS__) \
    {                                                                            \
        hipError_t result = FORWARD(address, size AND_ARGUMENTS(__VA_ARGS__));   \
        return allocated(call, result, make, space, IF_DONE(*address), size);    \
    }

ALLOCATE_HOOK(hipMalloc, BLOCK_DEVICE, SPACE_DEVICE)
ALLOCATE_HOOK(hipExtMallocWithFlags, BLOCK_DEVICE, SPACE_DEVICE, (unsigned, flags))
ALLOCATE_HOOK(hipMallocManaged, BLOCK_DEVICE, SPACE_MANAGED, (unsigned, flags))
ALLOCATE_HOOK(hipHostMalloc, BLOCK_PINNED, SPACE_PINNED, (unsigned, flags))
ALLOCATE_HOOK(hipHostAlloc, BLOCK_PINNED, SPACE_PINNED, (unsigned, flags))
ALLOCATE_HOOK(hipExtHostAlloc, BLOCK_PINNED, SPACE_PINNED, (unsigned, flags))
ALLOCATE_HOOK(hipMallocHost, BLOCK_PINNED, SPACE_PINNED)
ALLOCATE_HOOK(hipMemAllocHost, BLOCK_PINNED, SPACE_PINNED)

#define PITCHED_HOOK(name, ...)                                                              \
    HIP_HOOK(name, (void **, address), (size_t *, pitch), (size_t, width), __VA_ARGS__)      \
    {                                                                                        \
        hipError_t result = FORWARD(address, pitch, width, ARGUMENTS(__VA_ARGS__));          \
        size_t size = (result == hipSuccess ? *pitch : width) * height;                      \
        return allocated(call, result, BLOCK_DEVICE, SPACE_DEVICE, IF_DONE(*address), size); \
    }

PITCHED_HOOK(hipMallocPitch, (size_t, height))
PITCHED_HOOK(hipMemAllocPitch, (size_t, height), (unsigned, element_size))

HIP_HOOK(hipMalloc3D, (hipPitchedPtr *, pitched), (hipExtent, extent))
{
    hipError_t result = FORWARD(pitched, extent);
    size_t size =
        (result == hipSuccess ? pitched->pitch : extent.width) * extent.height * extent.depth;
    return allocated(call, result, BLOCK_DEVICE, SPACE_DEVICE, IF_DONE(pitched->ptr), size);
}

HIP_HOOK(hipHostRegister, (void *, address), (size_t, size), (unsigned, flags))
{
    hipError_t result = FORWARD(address, size, flags);
    return allocated(call, result, BLOCK_REGISTERED, SPACE_PINNED, (uintptr_t)address, size);
}

HIP_HOOK(hipMallocAsync, (void **, address), (size_t, size), (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    hipError_t result = FORWARD(address, size, stream);
    return allocated_elsewhere(call, result, BLOCK_POOLED, IF_DONE(*address), size);
}

HIP_HOOK(hipMallocFromPoolAsync, (void **, address), (size_t, size), (hipMemPool_t, pool),
         (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    hipError_t result = FORWARD(address, size, pool, stream);
    return allocated_elsewhere(call, result, BLOCK_POOLED, IF_DONE(*address), size);
}

HIP_HOOK(hipMemPoolImportPointer, (void **, address), (hipMemPool_t, pool),
         (hipMemPoolPtrExportData *, shared))
{
    hipError_t result = FORWARD(address, pool, shared);
    return allocated_elsewhere(call, result, BLOCK_POOLED, IF_DONE(*address), 0);
}

HIP_HOOK(hipIpcOpenMemHandle, (void **, address), (hipIpcMemHandle_t, handle), (unsigned, flags))
{
    hipError_t result = FORWARD(address, handle, flags);
    return allocated_elsewhere(call, result, BLOCK_IMPORTED, IF_DONE(*address), 0);
}

#define RELEASE_HOOK(name, makes)                        \
    HIP_HOOK(name, (void *, address))                    \
    {                                                    \
        return FORWARD_RELEASE(address, makes, address); \
    }

RELEASE_HOOK(hipFree, DEVICE_MAKES)
RELEASE_HOOK(hipHostFree, ACCEPTS(BLOCK_PINNED))
RELEASE_HOOK(hipFreeHost, ACCEPTS(BLOCK_PINNED))
RELEASE_HOOK(hipHostUnregister, ACCEPTS(BLOCK_REGISTERED))
RELEASE_HOOK(hipIpcCloseMemHandle, ACCEPTS(BLOCK_IMPORTED))

HIP_HOOK(hipFreeAsync, (void *, address), (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    return FORWARD_RELEASE(address, DEVICE_MAKES, address, stream);
}
