/* Hooks that allocate and free memory with an address. */
#include "backends/cuda/context_table.h"
#include "backends/cuda/deep/substitutes.h"
#include "backends/cuda/hooks.h"
#include "backends/cuda/streams.h"

enum { DEVICE_KINDS = ACCEPTS(BLOCK_DEVICE) | ACCEPTS(BLOCK_POOLED) };

static struct allocation describe(const struct call *call, enum allocation_kind kind,
                                  enum space space, size_t size)
{
    /* Pool memory outlives a reset. */
    uintptr_t context = cuda_owning_context();
    return (struct allocation){.kind = kind,
                               .place = place_of(space, call->device),
                               .size = size,
                               .context = kind == BLOCK_POOLED ? 0 : context,
                               .made_in = context};
}

#define ALLOCATE_BODY(kind, space, source_pool, ...)                      \
    {                                                                     \
        struct allocation allocation = describe(call, kind, space, size); \
        allocation.owner = (uintptr_t)(source_pool);                      \
        return FORWARD_ALLOCATION(&allocation, address, size, address,    \
                                  size AND_ARGUMENTS(__VA_ARGS__));       \
    }
#define ALLOCATE_HOOK(name, kind, space, type, ...)                              \
    CUDA_HOOK(name, (type *, address), (size_t, size)__VA_OPT__(, ) __VA_ARGS__) \
    ALLOCATE_BODY(kind, space, NULL, __VA_ARGS__)

ALLOCATE_HOOK(cuMemAlloc_v2, BLOCK_DEVICE, SPACE_DEVICE, CUdeviceptr)
ALLOCATE_HOOK(cuMemAllocManaged, BLOCK_DEVICE, SPACE_MANAGED, CUdeviceptr, (unsigned, flags))
ALLOCATE_HOOK(cuMemAllocHost_v2, BLOCK_PINNED, SPACE_PINNED, void *)
ALLOCATE_HOOK(cuMemHostAlloc, BLOCK_PINNED, SPACE_PINNED, void *, (unsigned, flags))

#define POOL_HOOK(name, source_pool, ...)                                          \
    CUDA_TWINS(name, _ptsz, (CUdeviceptr *, address), (size_t, size), __VA_ARGS__) \
    {                                                                              \
        cuda_use_stream(call, stream);                                             \
        ALLOCATE_BODY(BLOCK_POOLED, SPACE_DEVICE, source_pool, __VA_ARGS__)        \
    }

POOL_HOOK(cuMemAllocAsync, NULL, (CUstream, stream))
POOL_HOOK(cuMemAllocFromPoolAsync, pool, (CUmemoryPool, pool), (CUstream, stream))

CUDA_HOOK(cuMemAllocPitch_v2, (CUdeviceptr *, address), (size_t *, pitch), (size_t, width),
          (size_t, height), (unsigned, element_size))
{
    size_t spare = height ? allocation_spare_rows(call) : 0;
    CUresult result = FORWARD(address, pitch, width, height + spare, element_size);
    size_t row = result == CUDA_SUCCESS ? *pitch : width;
    struct allocation allocation = describe(call, BLOCK_DEVICE, SPACE_DEVICE, row * height);
    allocation.address = IF_DONE(*address);
    allocation.total = spare ? row * (height + spare) : 0;
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}

CUDA_HOOK(cuMemHostRegister_v2, (void *, address), (size_t, size), (unsigned, flags))
{
    host_pages_open();
    CUresult result = FORWARD(address, size, flags);
    struct allocation allocation = describe(call, BLOCK_REGISTERED, SPACE_PINNED, size);
    allocation.address = (uintptr_t)address;
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}
CUDA_ALIAS(cuMemHostRegister, cuMemHostRegister_v2, (void *, address), (size_t, size),
           (unsigned, flags));

static CUresult imported(struct call *call, CUresult result, enum allocation_kind kind,
                         const CUdeviceptr *address)
{
    struct location location = {0};
    if (result != CUDA_SUCCESS ||
        cuda_backend.queries.locate(call, *address, &location) != RUNTIME_OWNS_IT)
        return result;
    struct allocation allocation =
        describe(call, kind, SPACE_DEVICE, location.start + location.size - *address);
    allocation.address = *address;
    allocation.is_shared = true;
    allocation_made(call, &allocation, OUTCOME_DONE);
    return result;
}

CUDA_HOOK(cuMemPoolImportPointer, (CUdeviceptr *, address), (CUmemoryPool, pool),
          (CUmemPoolPtrExportData *, shared))
{
    return imported(call, FORWARD(address, pool, shared), BLOCK_POOLED, address);
}

CUDA_HOOK(cuIpcOpenMemHandle_v2, (CUdeviceptr *, address), (CUipcMemHandle, handle),
          (unsigned, flags))
{
    return imported(call, FORWARD(address, handle, flags), BLOCK_IMPORTED, address);
}
CUDA_ALIAS(cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2, (CUdeviceptr *, address),
           (CUipcMemHandle, handle), (unsigned, flags));

CUDA_LASTING_HOOK(cuMemFree_v2, (CUdeviceptr, address))
{
    return FORWARD_RELEASE(address, DEVICE_KINDS, address);
}

CUDA_LASTING_HOOK(cuMemFreeAsync, (CUdeviceptr, address), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    return FORWARD_RELEASE(address, DEVICE_KINDS, address, stream);
}
CUDA_LASTING_ALIAS(cuMemFreeAsync_ptsz, cuMemFreeAsync, HOOK_PER_THREAD, (CUdeviceptr, address),
                   (CUstream, stream));

CUDA_LASTING_HOOK(cuMemFreeHost, (void *, address))
{
    return FORWARD_RELEASE(address, ACCEPTS(BLOCK_PINNED), address);
}

CUDA_HOOK(cuMemHostUnregister, (void *, address))
{
    return FORWARD_RELEASE(address, ACCEPTS(BLOCK_REGISTERED), address);
}

CUDA_HOOK(cuIpcCloseMemHandle, (CUdeviceptr, address))
{
    return FORWARD_RELEASE(address, ACCEPTS(BLOCK_IMPORTED), address);
}

/* A module's globals are blocks too, so that copies to a symbol have a name and bounds. */
static CUresult found_global(struct call *call, CUresult result, const CUdeviceptr *address,
                             const void *module, const char *name)
{
    struct location location = {0};
    if (result == CUDA_SUCCESS && address &&
        cuda_backend.queries.locate(NULL, *address, &location) == RUNTIME_OWNS_IT &&
        location.start == *address) {
        struct allocation allocation = {.kind = BLOCK_GLOBAL,
                                        .place = location.place,
                                        .address = *address,
                                        .size = location.size,
                                        .context = cuda_owning_context(),
                                        .label = name,
                                        .owner = (uintptr_t)module};
        allocation_made(call, &allocation, OUTCOME_DONE);
    }
    return result;
}

#define GLOBAL_HOOK(name, module_type)                                                     \
    CUDA_HOOK(name, (CUdeviceptr *, address), (size_t *, size), (module_type, module),     \
              (const char *, symbol))                                                      \
    {                                                                                      \
        return found_global(call, FORWARD(address, size, module, symbol), address, module, \
                            symbol);                                                       \
    }

GLOBAL_HOOK(cuModuleGetGlobal_v2, CUmodule)
GLOBAL_HOOK(cuLibraryGetGlobal, CUlibrary)
GLOBAL_HOOK(cuLibraryGetManaged, CUlibrary)

#define UNLOAD_HOOK(name, module_type)      \
    CUDA_HOOK(name, (module_type, module))  \
    {                                       \
        module_unloaded((uintptr_t)module); \
        substitutes_unload(module);         \
        return FORWARD(module);             \
    }

UNLOAD_HOOK(cuModuleUnload, CUmodule)
UNLOAD_HOOK(cuLibraryUnload, CUlibrary)
