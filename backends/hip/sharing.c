/* Hooks on calls that let others reach a block, or that concern its bounds and attributes. */
#include "backends/hip/hooks.h"
#include "backends/hip/progress.h"

EXPORT_HOOK(hipIpcGetMemHandle, (hipIpcMemHandle_t *, handle), (void *, address))
EXPORT_HOOK(hipMemPoolExportPointer, (hipMemPoolPtrExportData *, shared), (void *, address))
EXPORT_HOOK(hipMemGetHandleForAddressRange, (void *, handle), (void *, address), (size_t, size),
            (int, type), (unsigned long long, flags))

#define PEER_HOOK(name, accessible, ...)                     \
    HIP_LASTING_HOOK(name, __VA_ARGS__)                      \
    {                                                        \
        hipError_t result = FORWARD(ARGUMENTS(__VA_ARGS__)); \
        if (result == hipSuccess)                            \
            device_set_peer(call, peer, accessible);         \
        return result;                                       \
    }

PEER_HOOK(hipDeviceEnablePeerAccess, true, (int, peer), (unsigned, flags))
PEER_HOOK(hipDeviceDisablePeerAccess, false, (int, peer))

/* In strict mode the runtime knows only the padded block. */
HIP_LASTING_HOOK(hipMemGetAddressRange, (void **, start), (size_t *, size), (void *, address))
{
    hipError_t result = FORWARD(start, size, address);
    if (result == hipSuccess)
        query_program_bounds((uintptr_t)address, (uintptr_t *)start, size);
    return result;
}

HIP_LASTING_HOOK(hipMemPtrGetInfo, (void *, address), (size_t *, size))
{
    hipError_t result = FORWARD(address, size);
    if (result == hipSuccess)
        query_program_bounds((uintptr_t)address, NULL, size);
    return result;
}

static void correct_attribute(hipPointer_attribute attribute, void *value, const void *address)
{
    if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        query_program_bounds((uintptr_t)address, value, NULL);
    /* Releases disagree on the size's width, so only the half that all of them write is touched. */
    size_t size = 0;
    if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_SIZE &&
        query_program_bounds((uintptr_t)address, NULL, &size))
        *(uint32_t *)value = size;
}

HIP_LASTING_HOOK(hipPointerGetAttribute, (void *, value), (hipPointer_attribute, attribute),
                 (void *, address))
{
    hipError_t result = FORWARD(value, attribute, address);
    if (result == hipSuccess)
        correct_attribute(attribute, value, address);
    return result;
}

HIP_LASTING_HOOK(hipDrvPointerGetAttributes, (unsigned, count),
                 (hipPointer_attribute *, attributes), (void **, values), (void *, address))
{
    hipError_t result = FORWARD(count, attributes, values, address);
    for (unsigned i = 0; result == hipSuccess && i < count; i++)
        correct_attribute(attributes[i], values[i], address);
    return result;
}

HIP_HOOK(hipPointerSetAttribute, (const void *, value), (int, attribute), (void *, address))
{
    hip_note_synchronous_memory(); /* there is no other attribute to set */
    return FORWARD(value, attribute, address);
}
