/* The stand-in's address ranges, physical memory and mappings. */
#include "tests/standins/cuda/standin.h"

/* What a handle of physical memory points to. Each mapping holds a reference too. */
struct physical {
    _Atomic int references;
    CUmemAllocationProp properties;
};

static CUmemGenericAllocationHandle retained(CUmemGenericAllocationHandle handle)
{
    ((struct physical *)handle)->references++;
    return handle;
}

FUNCTION(cuMemGetAllocationGranularity, (size_t *, granule),
         (const CUmemAllocationProp *, properties), (CUmemAllocationGranularity_flags, flags))
{
    *granule = GRANULE;
    return CUDA_SUCCESS;
}

FUNCTION(cuMemAddressReserve, (CUdeviceptr *, address), (size_t, size), (size_t, alignment),
         (CUdeviceptr, wanted), (unsigned long long, flags))
{
    *address = memory_set_aside(size);
    return CUDA_SUCCESS;
}

FUNCTION(cuMemAddressFree, (CUdeviceptr, address), (size_t, size))
{
    return CUDA_SUCCESS;
}

FUNCTION(cuMemCreate, (CUmemGenericAllocationHandle *, handle), (size_t, size),
         (const CUmemAllocationProp *, properties), (unsigned long long, flags))
{
    if (size > memory_available())
        return CUDA_ERROR_OUT_OF_MEMORY;
    struct physical *physical = malloc(sizeof *physical);
    *physical = (struct physical){.references = 1, .properties = *properties};
    *handle = (CUmemGenericAllocationHandle)physical;
    return CUDA_SUCCESS;
}

/* Whatever is imported is a granule on the last GPU. */
FUNCTION(cuMemImportFromShareableHandle, (CUmemGenericAllocationHandle *, handle),
         (void *, exported), (CUmemAllocationHandleType, type))
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, DEVICES - 1}};
    return cuMemCreate(handle, GRANULE, &properties, 0);
}

FUNCTION(cuMemRetainAllocationHandle, (CUmemGenericAllocationHandle *, handle), (void *, address))
{
    struct block block = memory_find((CUdeviceptr)address);
    if (block.kind != KIND_MAPPED)
        return CUDA_ERROR_INVALID_VALUE;
    *handle = retained(block.physical);
    return CUDA_SUCCESS;
}

FUNCTION(cuMemGetAllocationPropertiesFromHandle, (CUmemAllocationProp *, properties),
         (CUmemGenericAllocationHandle, handle))
{
    *properties = ((struct physical *)handle)->properties;
    return CUDA_SUCCESS;
}

FUNCTION(cuMemRelease, (CUmemGenericAllocationHandle, handle))
{
    struct physical *physical = (struct physical *)handle;
    if (--physical->references == 0)
        free(physical);
    return CUDA_SUCCESS;
}

FUNCTION(cuMemMap, (CUdeviceptr, address), (size_t, size), (size_t, offset),
         (CUmemGenericAllocationHandle, handle), (unsigned long long, flags))
{
    memory_map(address, size, retained(handle));
    return CUDA_SUCCESS;
}

FUNCTION(cuMemUnmap, (CUdeviceptr, address), (size_t, size))
{
    for (CUdeviceptr at = address; at < address + size;) {
        struct block block = memory_find(at);
        CUresult result = memory_release(at, KIND_MAPPED, KIND_MAPPED);
        if (result != CUDA_SUCCESS)
            return result;
        cuMemRelease(block.physical);
        at += block.size;
    }
    return CUDA_SUCCESS;
}
