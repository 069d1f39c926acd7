/* Hooks on virtual memory management: address ranges, physical memory, and mappings. */
#include "backends/cuda/driver.h"
#include "core/events/allocations.h"
#include "core/events/frees.h"
#include "core/events/resources.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"

static CUresult obtained(struct call *call, CUresult result,
                         const CUmemGenericAllocationHandle *handle, struct place place,
                         size_t size)
{
    struct creation creation = {RESOURCE_PHYSICAL, .handle.value = IF_DONE(*handle), .place = place,
                                .bytes = size};
    resource_created(call, &creation, OUTCOME(result));
    return result;
}

/* The memory behind it is counted where it was made, perhaps in another process. */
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
    return cuda_created(call, result, RESOURCE_ADDRESSES, IF_DONE(*address));
}

CUDA_HOOK(cuMemAddressFree, (CUdeviceptr, address), (size_t, size))
{
    return FORWARD_DESTROY((struct handle){.value = address}, address, size);
}

CUDA_HOOK(cuMemMap, (CUdeviceptr, address), (size_t, size), (size_t, offset),
          (CUmemGenericAllocationHandle, handle), (unsigned long long, flags))
{
    CUresult result = FORWARD(address, size, offset, handle, flags);
    struct allocation mapping = {BLOCK_MAPPED, place_of(SPACE_DEVICE, cuda_current_device()),
                                 address, size, .owner = handle};
    allocation_made(call, &mapping, OUTCOME(result));
    return result;
}

CUDA_HOOK(cuMemUnmap, (CUdeviceptr, address), (size_t, size))
{
    uint64_t horizon = release_horizon();
    CUresult result = FORWARD(address, size);
    release_mappings(call, address, size, horizon, OUTCOME(result));
    return result;
}
