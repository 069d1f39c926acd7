/* Hooks on virtual memory management: address ranges, physical memory, and mappings. */
#include "backends/cuda/hooks.h"

static CUresult obtained(struct call *call, CUresult result,
                         const CUmemGenericAllocationHandle *handle, struct place place,
                         size_t size)
{
    struct creation creation = {
        .kind = RESOURCE_PHYSICAL, .handle.value = IF_DONE(*handle), .place = place, .bytes = size};
    resource_created(call, &creation, OUTCOME(result));
    return result;
}

/* The memory behind it is counted where it was created, perhaps in another process. */
static CUresult shared(struct call *call, CUresult result,
                       const CUmemGenericAllocationHandle *handle)
{
    CUmemAllocationProp properties = {.location = {CU_MEM_LOCATION_TYPE_DEVICE, NO_DEVICE}};
    if (result == CUDA_SUCCESS)
        DRIVER(cuMemGetAllocationPropertiesFromHandle)(&properties, *handle);
    return obtained(call, result, handle, cuda_place_of_location(properties.location), 0);
}

CUDA_HOOK(cuMemCreate, (CUmemGenericAllocationHandle *, handle), (size_t, size),
          (const CUmemAllocationProp *, properties), (unsigned long long, flags))
{
    CUresult result = FORWARD(handle, size, properties, flags);
    if (!properties)
        return result;
    return obtained(call, result, handle, cuda_place_of_location(properties->location), size);
}

CUDA_HOOK(cuMemImportFromShareableHandle, (CUmemGenericAllocationHandle *, handle),
          (void *, exported), (CUmemAllocationHandleType, type))
{
    return shared(call, FORWARD(handle, exported, type), handle);
}

CUDA_HOOK(cuMemRetainAllocationHandle, (CUmemGenericAllocationHandle *, handle), (void *, address))
{
    return shared(call, FORWARD(handle, address), handle);
}

DESTROY_HOOK(cuMemRelease, CUmemGenericAllocationHandle)

CUDA_HOOK(cuMemAddressReserve, (CUdeviceptr *, address), (size_t, size), (size_t, alignment),
          (CUdeviceptr, wanted), (unsigned long long, flags))
{
    CUresult result = FORWARD(address, size, alignment, wanted, flags);
    return CREATED(result, RESOURCE_ADDRESSES, IF_DONE(*address));
}

CUDA_HOOK(cuMemAddressFree, (CUdeviceptr, address), (size_t, size))
{
    return FORWARD_DESTROY((struct handle){.value = address}, address, size);
}

CUDA_HOOK(cuMemMap, (CUdeviceptr, address), (size_t, size), (size_t, offset),
          (CUmemGenericAllocationHandle, handle), (unsigned long long, flags))
{
    CUresult result = FORWARD(address, size, offset, handle, flags);
    struct allocation mapping = {.kind = BLOCK_MAPPED,
                                 .place = place_of(SPACE_DEVICE, cuda_current_device()),
                                 .address = address,
                                 .size = size,
                                 .owner = handle};
    allocation_made(call, &mapping, OUTCOME(result));
    return result;
}

CUDA_HOOK(cuMemUnmap, (CUdeviceptr, address), (size_t, size))
{
    uint64_t checkpoint = request_checkpoint();
    CUresult result = FORWARD(address, size);
    release_mappings(call, address, size, checkpoint, OUTCOME(result));
    return result;
}
