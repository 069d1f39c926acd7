/* Hooks that allocate and free memory with an address. */
#include "backends/hip/hooks.h"
#include "backends/hip/streams.h"

enum { DEVICE_KINDS = ACCEPTS(BLOCK_DEVICE) | ACCEPTS(BLOCK_POOLED) };

static struct allocation describe(const struct call *call, enum allocation_kind kind,
                                  enum space space, size_t size)
{
    return (struct allocation){.kind = kind,
                               .place = place_of(space, call->device),
                               .size = size,
                               .context = hip_context(call)};
}

#define ALLOCATE_HOOK(name, kind, space, preparation, ...)                       \
    HIP_HOOK(name, (void **, address), (size_t, size)__VA_OPT__(, ) __VA_ARGS__) \
    {                                                                            \
        struct allocation allocation = describe(call, kind, space, size);        \
        preparation;                                                             \
        return FORWARD_ALLOCATION(&allocation, address, size, address,           \
                                  size AND_ARGUMENTS(__VA_ARGS__));              \
    }

ALLOCATE_HOOK(hipMalloc, BLOCK_DEVICE, SPACE_DEVICE, )
ALLOCATE_HOOK(hipMallocManaged, BLOCK_DEVICE, SPACE_MANAGED, , (unsigned, flags))
ALLOCATE_HOOK(hipHostMalloc, BLOCK_PINNED, SPACE_PINNED, , (unsigned, flags))
ALLOCATE_HOOK(hipHostAlloc, BLOCK_PINNED, SPACE_PINNED, , (unsigned, flags))
ALLOCATE_HOOK(hipExtHostAlloc, BLOCK_PINNED, SPACE_PINNED, , (unsigned, flags))
ALLOCATE_HOOK(hipMallocHost, BLOCK_PINNED, SPACE_PINNED, )
ALLOCATE_HOOK(hipMemAllocHost, BLOCK_PINNED, SPACE_PINNED, )
ALLOCATE_HOOK(hipMallocAsync, BLOCK_POOLED, SPACE_DEVICE, hip_use_stream(call, stream),
              (hipStream_t, stream))
ALLOCATE_HOOK(hipMallocFromPoolAsync, BLOCK_POOLED, SPACE_DEVICE, hip_use_stream(call, stream),
              (hipMemPool_t, pool), (hipStream_t, stream))

/* The host and other devices write fine-grained and signal memory, and its size must not change. */
HIP_HOOK(hipExtMallocWithFlags, (void **, address), (size_t, size), (unsigned, flags))
{
    struct allocation allocation = describe(call, BLOCK_DEVICE, SPACE_DEVICE, size);
    allocation.is_shared = flags;
    return FORWARD_ALLOCATION(&allocation, address, size, address, size, flags);
}

static hipError_t allocated(struct call *call, hipError_t result, struct allocation allocation,
                            uintptr_t address)
{
    allocation.address = address;
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}

#define PITCHED_HOOK(name, ...)                                                                  \
    HIP_HOOK(name, (void **, address), (size_t *, pitch), (size_t, width),                       \
             (size_t, height)__VA_OPT__(, ) __VA_ARGS__)                                         \
    {                                                                                            \
        size_t spare = height ? allocation_spare_rows(call) : 0;                                 \
        hipError_t result =                                                                      \
            FORWARD(address, pitch, width, height + spare AND_ARGUMENTS(__VA_ARGS__));           \
        size_t row = result == hipSuccess ? *pitch : width;                                      \
        struct allocation allocation = describe(call, BLOCK_DEVICE, SPACE_DEVICE, row * height); \
        allocation.total = spare ? row * (height + spare) : 0;                                   \
        return allocated(call, result, allocation, IF_DONE(*address));                           \
    }

PITCHED_HOOK(hipMallocPitch)
PITCHED_HOOK(hipMemAllocPitch, (unsigned, element_size))

HIP_HOOK(hipMalloc3D, (hipPitchedPtr *, pitched), (hipExtent, extent))
{
    hipError_t result = FORWARD(pitched, extent);
    size_t size =
        (result == hipSuccess ? pitched->pitch : extent.width) * extent.height * extent.depth;
    return allocated(call, result, describe(call, BLOCK_DEVICE, SPACE_DEVICE, size),
                     IF_DONE(pitched->ptr));
}

HIP_HOOK(hipHostRegister, (void *, address), (size_t, size), (unsigned, flags))
{
    host_pages_open();
    return allocated(call, FORWARD(address, size, flags),
                     describe(call, BLOCK_REGISTERED, SPACE_PINNED, size), (uintptr_t)address);
}

static hipError_t imported(struct call *call, hipError_t result, enum allocation_kind kind,
                           void *const *address)
{
    struct location location = {0};
    if (result != hipSuccess ||
        hip_backend.queries.locate(call, (uintptr_t)*address, &location) != RUNTIME_OWNS_IT ||
        !location.size)
        return result;
    struct allocation allocation =
        describe(call, kind, SPACE_DEVICE, location.start + location.size - (uintptr_t)*address);
    allocation.is_shared = true;
    return allocated(call, result, allocation, (uintptr_t)*address);
}

HIP_HOOK(hipMemPoolImportPointer, (void **, address), (hipMemPool_t, pool),
         (hipMemPoolPtrExportData *, shared))
{
    return imported(call, FORWARD(address, pool, shared), BLOCK_POOLED, address);
}

HIP_HOOK(hipIpcOpenMemHandle, (void **, address), (hipIpcMemHandle_t, handle), (unsigned, flags))
{
    return imported(call, FORWARD(address, handle, flags), BLOCK_IMPORTED, address);
}

#define RELEASE_HOOK(name, kinds)                        \
    HIP_LASTING_HOOK(name, (void *, address))            \
    {                                                    \
        return FORWARD_RELEASE(address, kinds, address); \
    }

RELEASE_HOOK(hipFree, DEVICE_KINDS)
RELEASE_HOOK(hipHostFree, ACCEPTS(BLOCK_PINNED))
RELEASE_HOOK(hipFreeHost, ACCEPTS(BLOCK_PINNED))
RELEASE_HOOK(hipHostUnregister, ACCEPTS(BLOCK_REGISTERED))
RELEASE_HOOK(hipIpcCloseMemHandle, ACCEPTS(BLOCK_IMPORTED))

HIP_LASTING_HOOK(hipFreeAsync, (void *, address), (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    return FORWARD_RELEASE(address, DEVICE_KINDS, address, stream);
}

HIP_HOOK(hipMemPrefetchAsync, (const void *, address), (size_t, size), (int, device),
         (hipStream_t, stream))
{
    hipError_t result = FORWARD(address, size, device, stream);
    if (result == hipSuccess)
        memory_prefetched(call, (uintptr_t)address, size,
                          place_of(device >= 0 ? SPACE_DEVICE : SPACE_HOST, device));
    return result;
}

HIP_HOOK(hipMemPrefetchAsync_v2, (const void *, address), (size_t, size), (hipMemLocation, to),
         (unsigned, flags), (hipStream_t, stream))
{
    hipError_t result = FORWARD(address, size, to, flags, stream);
    if (result == hipSuccess)
        memory_prefetched(
            call, (uintptr_t)address, size,
            place_of(to.type == hipMemLocationTypeDevice ? SPACE_DEVICE : SPACE_HOST, to.id));
    return result;
}
