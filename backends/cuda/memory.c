/* Hooks that make and release memory with an address. */
#include "backends/cuda/driver.h"

enum { DEVICE_MAKES = ACCEPTS(BLOCK_DEVICE) | ACCEPTS(BLOCK_POOLED) };

static CUresult allocated(struct call *call, CUresult result, enum make make, enum space space,
                          uintptr_t address, size_t size)
{
    int device = space == SPACE_DEVICE ? cuda_current_device() : NO_DEVICE;
    struct allocation allocation = {make, place_of(space, device), address, size,
                                    .context = cuda_current_context()};
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}

/* The pool or the exporter chooses the place. Pool memory outlives a reset. */
static CUresult allocated_elsewhere(struct call *call, CUresult result, enum make make,
                                    uintptr_t address, size_t size)
{
    struct allocation allocation = {make, cuda_place_of_address(address), address, size,
                                    .context = make == BLOCK_IMPORTED ? cuda_current_context() : 0};
    allocation_made(call, &allocation, OUTCOME(result));
    return result;
}

static size_t size_of_import(CUdeviceptr address)
{
    struct location location = {0};
    return address && cuda_backend.locate(NULL, address, &location) == RUNTIME_OWNS_IT
               ? location.size
               : 0;
}

CUDA_HOOK(cuMemAlloc_v2, (CUdeviceptr *, address), (size_t, size))
{
    CUresult result = FORWARD(address, size);
    return allocated(call, result, BLOCK_DEVICE, SPACE_DEVICE, IF_DONE(*address), size);
}

CUDA_HOOK(cuMemAllocPitch_v2, (CUdeviceptr *, address), (size_t *, pitch), (size_t, width),
          (size_t, height), (unsigned, element_size))
{
    CUresult result = FORWARD(address, pitch, width, height, element_size);
    size_t size = (result == CUDA_SUCCESS ? *pitch : width) * height;
    return allocated(call, result, BLOCK_DEVICE, SPACE_DEVICE, IF_DONE(*address), size);
}

CUDA_HOOK(cuMemAllocManaged, (CUdeviceptr *, address), (size_t, size), (unsigned, flags))
{
    CUresult result = FORWARD(address, size, flags);
    return allocated(call, result, BLOCK_DEVICE, SPACE_MANAGED, IF_DONE(*address), size);
}

CUDA_HOOK(cuMemAllocHost_v2, (void **, address), (size_t, size))
{
    CUresult result = FORWARD(address, size);
    return allocated(call, result, BLOCK_PINNED, SPACE_PINNED, IF_DONE(*address), size);
}

CUDA_HOOK(cuMemHostAlloc, (void **, address), (size_t, size), (unsigned, flags))
{
    CUresult result = FORWARD(address, size, flags);
    return allocated(call, result, BLOCK_PINNED, SPACE_PINNED, IF_DONE(*address), size);
}

CUDA_HOOK(cuMemHostRegister_v2, (void *, address), (size_t, size), (unsigned, flags))
{
    CUresult result = FORWARD(address, size, flags);
    return allocated(call, result, BLOCK_REGISTERED, SPACE_PINNED, (uintptr_t)address, size);
}
CUDA_ALIAS(cuMemHostRegister, cuMemHostRegister_v2, (void *, address), (size_t, size),
           (unsigned, flags));

CUDA_TWINS(cuMemAllocAsync, _ptsz, (CUdeviceptr *, address), (size_t, size), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    CUresult result = FORWARD(address, size, stream);
    return allocated_elsewhere(call, result, BLOCK_POOLED, IF_DONE(*address), size);
}

CUDA_TWINS(cuMemAllocFromPoolAsync, _ptsz, (CUdeviceptr *, address), (size_t, size),
           (CUmemoryPool, pool), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    CUresult result = FORWARD(address, size, pool, stream);
    return allocated_elsewhere(call, result, BLOCK_POOLED, IF_DONE(*address), size);
}

CUDA_HOOK(cuMemPoolImportPointer, (CUdeviceptr *, address), (CUmemoryPool, pool),
          (CUmemPoolPtrExportData *, shared))
{
    CUresult result = FORWARD(address, pool, shared);
    uintptr_t start = IF_DONE(*address);
    return allocated_elsewhere(call, result, BLOCK_POOLED, start, size_of_import(start));
}

CUDA_HOOK(cuIpcOpenMemHandle_v2, (CUdeviceptr *, address), (CUipcMemHandle, handle),
          (unsigned, flags))
{
    CUresult result = FORWARD(address, handle, flags);
    uintptr_t start = IF_DONE(*address);
    return allocated_elsewhere(call, result, BLOCK_IMPORTED, start, size_of_import(start));
}
CUDA_ALIAS(cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2, (CUdeviceptr *, address),
           (CUipcMemHandle, handle), (unsigned, flags));

CUDA_HOOK(cuMemFree_v2, (CUdeviceptr, address))
{
    return FORWARD_RELEASE(address, DEVICE_MAKES, address);
}

CUDA_TWINS(cuMemFreeAsync, _ptsz, (CUdeviceptr, address), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    return FORWARD_RELEASE(address, DEVICE_MAKES, address, stream);
}

CUDA_HOOK(cuMemFreeHost, (void *, address))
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

/* Module globals get records too, so that copies to a symbol have a name and bounds. */
static CUresult found_global(struct call *call, CUresult result, const CUdeviceptr *address,
                             const void *module, const char *name)
{
    struct location location = {0};
    if (result == CUDA_SUCCESS && address &&
        cuda_backend.locate(NULL, *address, &location) == RUNTIME_OWNS_IT &&
        location.start == *address) {
        struct allocation allocation = {BLOCK_GLOBAL,     location.place,         *address,
                                        location.size,    cuda_current_context(), name,
                                        (uintptr_t)module};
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

#define UNLOAD_HOOK(name, module_type)              \
    CUDA_HOOK(name, (module_type, module))          \
    {                                               \
        allocations_drop_module((uintptr_t)module); \
        kernels_unbind_all();                       \
        return FORWARD(module);                     \
    }

UNLOAD_HOOK(cuModuleUnload, CUmodule)
UNLOAD_HOOK(cuLibraryUnload, CUlibrary)
