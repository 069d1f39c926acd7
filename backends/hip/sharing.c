/* Hooks on calls that let others reach a block, or that ask for its bounds. */
#include "backends/hip/runtime.h"
#include "core/events/contexts.h"
#include "core/events/events.h"
#include "core/model/paddings.h"
#include "core/strict/policy.h"

#define EXPORT_HOOK(name, ...)                     \
    HIP_HOOK(name, __VA_ARGS__)                    \
    {                                              \
        strict_warn_of_export((uintptr_t)address); \
        memory_written_unseen((uintptr_t)address); \
        return FORWARD(ARGUMENTS(__VA_ARGS__));    \
    }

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
        padding_user_range((uintptr_t)address, start ? (uintptr_t *)start : &(uintptr_t){0},
                           size ? size : &(size_t){0});
    return result;
}

HIP_LASTING_HOOK(hipMemPtrGetInfo, (void *, address), (size_t *, size))
{
    hipError_t result = FORWARD(address, size);
    if (result == hipSuccess)
        padding_user_range((uintptr_t)address, &(uintptr_t){0}, size);
    return result;
}

static void correct_attribute(hipPointer_attribute attribute, void *value, const void *address)
{
    if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        padding_user_range((uintptr_t)address, value, &(size_t){0});
    /* Releases disagree on the size's width, so only the half that all of them write is touched. */
    size_t size = 0;
    if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_SIZE &&
        padding_user_range((uintptr_t)address, &(uintptr_t){0}, &size))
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
