/* Hooks on virtual memory management: address ranges, physical memory, and mappings. */
#include "backends/hip/hooks.h"

/* The handle became a pointer in ROCm 5.3, and is passed like one before. */
typedef hipMemGenericAllocationHandle_t physical;

static struct place place_of_properties(const hipMemAllocationProp *properties)
{
    /* ROCm 5.3 put another field in front of the location. */
    const hipMemLocation *location =
        (const void *)((const int *)properties + (hip_release() < 503 ? 1 : 2));
    return place_of(location->type == hipMemLocationTypeDevice ? SPACE_DEVICE : SPACE_PINNED,
                    location->id);
}

static hipError_t obtained(struct call *call, hipError_t result, const physical *handle,
                           struct place place, size_t size)
{
    struct creation creation = {
        .kind = RESOURCE_PHYSICAL, .handle.value = IF_DONE(*handle), .place = place, .bytes = size};
    resource_created(call, &creation, OUTCOME(result));
    return result;
}

HIP_HOOK(hipMemCreate, (physical *, handle), (size_t, size),
         (const hipMemAllocationProp *, properties), (unsigned long long, flags))
{
    hipError_t result = FORWARD(handle, size, properties, flags);
    return properties ? obtained(call, result, handle, place_of_properties(properties), size)
                      : result;
}

/* The memory behind these two is counted where it was created, perhaps in another process. */
HIP_HOOK(hipMemImportFromShareableHandle, (physical *, handle), (void *, exported),
         (hipMemAllocationHandleType, type))
{
    return obtained(call, FORWARD(handle, exported, type), handle,
                    place_of(SPACE_DEVICE, call->device), 0);
}

HIP_HOOK(hipMemRetainAllocationHandle, (physical *, handle), (void *, address))
{
    return obtained(call, FORWARD(handle, address), handle, place_of(SPACE_DEVICE, call->device),
                    0);
}

DESTROY_HOOK(hipMemRelease, physical)

CREATE_HOOK(hipMemAddressReserve, RESOURCE_ADDRESSES, (void **, handle), (size_t, size),
            (size_t, alignment), (void *, wanted), (unsigned long long, flags))

HIP_HOOK(hipMemAddressFree, (void *, address), (size_t, size))
{
    return FORWARD_DESTROY((struct handle){.value = (uintptr_t)address}, address, size);
}

HIP_HOOK(hipMemMap, (void *, address), (size_t, size), (size_t, offset), (physical, handle),
         (unsigned long long, flags))
{
    hipError_t result = FORWARD(address, size, offset, handle, flags);
    struct allocation mapping = {.kind = BLOCK_MAPPED,
                                 .place = place_of(SPACE_DEVICE, call->device),
                                 .address = (uintptr_t)address,
                                 .size = size,
                                 .owner = (uintptr_t)handle};
    allocation_made(call, &mapping, OUTCOME(result));
    return result;
}

HIP_HOOK(hipMemUnmap, (void *, address), (size_t, size))
{
    return AROUND(uint64_t checkpoint = request_checkpoint(),
                  release_mappings(call, (uintptr_t)address, size, checkpoint, OUTCOME(result)),
                  address, size);
}
