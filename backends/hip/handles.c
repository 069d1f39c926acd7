/* Hooks that create and destroy streams, events, pools, arrays, textures and surfaces. */
#include "backends/hip/hooks.h"

CREATE_HOOK(hipStreamCreate, RESOURCE_STREAM, (hipStream_t *, handle))

CREATE_STREAM_HOOK(hipStreamCreateWithFlags, (hipStream_t *, handle), (unsigned, flags))
CREATE_STREAM_HOOK(hipStreamCreateWithPriority, (hipStream_t *, handle), (unsigned, flags),
                   (int, priority))
CREATE_HOOK(hipExtStreamCreateWithCUMask, RESOURCE_STREAM, (hipStream_t *, handle),
            (uint32_t, mask_size), (const uint32_t *, mask))
DESTROY_HOOK(hipStreamDestroy, hipStream_t)

CREATE_HOOK(hipEventCreate, RESOURCE_EVENT, (hipEvent_t *, handle))
CREATE_HOOK(hipEventCreateWithFlags, RESOURCE_EVENT, (hipEvent_t *, handle), (unsigned, flags))

HIP_HOOK(hipIpcOpenEventHandle, (hipEvent_t *, handle), (hipIpcEventHandle_t, exported))
{
    hipError_t result = FORWARD(handle, exported);
    result = CREATED(result, RESOURCE_EVENT, IF_DONE(*handle));
    event_escaped(IF_DONE(*handle));
    return result;
}

HIP_HOOK(hipIpcGetEventHandle, (hipIpcEventHandle_t *, exported), (hipEvent_t, event))
{
    event_escaped((uintptr_t)event);
    return FORWARD(exported, event);
}

DESTROY_HOOK(hipEventDestroy, hipEvent_t)

HIP_HOOK(hipMemPoolCreate, (hipMemPool_t *, handle), (const hipMemPoolProps *, properties))
{
    hipError_t result = FORWARD(handle, properties);
    if (result == hipSuccess && properties->handleTypes)
        shared_pool_created();
    return CREATED(result, RESOURCE_POOL, IF_DONE(*handle));
}

CREATE_HOOK(hipMemPoolImportFromShareableHandle, RESOURCE_POOL, (hipMemPool_t *, handle),
            (void *, exported), (hipMemAllocationHandleType, type), (unsigned, flags))
DESTROY_HOOK(hipMemPoolDestroy, hipMemPool_t)

static size_t channel_bytes(const hipChannelFormatDesc *format)
{
    return (size_t)(format->x + format->y + format->z + format->w) / 8;
}

static size_t format_bytes(hipArray_Format format, size_t channels)
{
    if (format == HIP_AD_FORMAT_UNSIGNED_INT8 || format == HIP_AD_FORMAT_SIGNED_INT8)
        return channels;
    bool is_short = format == HIP_AD_FORMAT_UNSIGNED_INT16 || format == HIP_AD_FORMAT_SIGNED_INT16;
    return channels * (is_short || format == HIP_AD_FORMAT_HALF ? 2 : 4);
}

static void array_created(struct call *call, hipError_t result, uintptr_t handle, size_t element,
                          hipExtent shape)
{
    struct extent extent = {shape.width * element, shape.height ? shape.height : 1,
                            shape.depth ? shape.depth : 1};
    struct creation creation = {.kind = RESOURCE_ARRAY,
                                .handle.value = handle,
                                .context = hip_context(call),
                                .place = place_of(SPACE_DEVICE, call->device),
                                .bytes = extent.width * extent.height * extent.depth,
                                .extent = extent,
                                .element_size = element};
    resource_created(call, &creation, OUTCOME(result));
}

/* For a function whose first two parameters are the array and its format. */
#define ARRAY_HOOK(name, element, shape, ...)                             \
    HIP_HOOK(name, __VA_ARGS__)                                           \
    {                                                                     \
        hipError_t result = FORWARD(ARGUMENTS(__VA_ARGS__));              \
        if (format)                                                       \
            array_created(call, result, IF_DONE(*array), element, shape); \
        return result;                                                    \
    }
#define DESCRIBED_ARRAY_HOOK(name, depth, ...)                          \
    ARRAY_HOOK(name, format_bytes(format->Format, format->NumChannels), \
               ((hipExtent){format->Width, format->Height, depth}), __VA_ARGS__)

ARRAY_HOOK(hipMallocArray, channel_bytes(format), ((hipExtent){width, height, 0}),
           (hipArray_t *, array), (const hipChannelFormatDesc *, format), (size_t, width),
           (size_t, height), (unsigned, flags))
ARRAY_HOOK(hipMalloc3DArray, channel_bytes(format), extent, (hipArray_t *, array),
           (const hipChannelFormatDesc *, format), (hipExtent, extent), (unsigned, flags))
ARRAY_HOOK(hipMallocMipmappedArray, channel_bytes(format), extent, (hipMipmappedArray_t *, array),
           (const hipChannelFormatDesc *, format), (hipExtent, extent), (unsigned, levels),
           (unsigned, flags))
DESCRIBED_ARRAY_HOOK(hipArrayCreate, 0, (hipArray_t *, array),
                     (const HIP_ARRAY_DESCRIPTOR *, format))
DESCRIBED_ARRAY_HOOK(hipArray3DCreate, format->Depth, (hipArray_t *, array),
                     (const HIP_ARRAY3D_DESCRIPTOR *, format))
DESCRIBED_ARRAY_HOOK(hipMipmappedArrayCreate, format->Depth, (hipMipmappedArray_t *, array),
                     (HIP_ARRAY3D_DESCRIPTOR *, format), (unsigned, levels))
DESTROY_HOOK(hipFreeArray, hipArray_t)
DESTROY_HOOK(hipArrayDestroy, hipArray_t)
DESTROY_HOOK(hipFreeMipmappedArray, hipMipmappedArray_t)
DESTROY_HOOK(hipMipmappedArrayDestroy, hipMipmappedArray_t)

CREATE_HOOK(hipCreateTextureObject, RESOURCE_TEXTURE, (hipTextureObject_t *, handle),
            (const hipResourceDesc *, viewed), (const hipTextureDesc *, sampling),
            (const struct hipResourceViewDesc *, view))
CREATE_HOOK(hipTexObjectCreate, RESOURCE_TEXTURE, (hipTextureObject_t *, handle),
            (const HIP_RESOURCE_DESC *, viewed), (const HIP_TEXTURE_DESC *, sampling),
            (const HIP_RESOURCE_VIEW_DESC *, view))
DESTROY_HOOK(hipDestroyTextureObject, hipTextureObject_t)
DESTROY_HOOK(hipTexObjectDestroy, hipTextureObject_t)

/* ROCm 5 exports these two with C++ linkage only. */
CREATE_HOOK(hipCreateSurfaceObject, RESOURCE_SURFACE, (hipSurfaceObject_t *, handle),
            (const hipResourceDesc *, viewed))
DESTROY_HOOK(hipDestroySurfaceObject, hipSurfaceObject_t)
HIP_ALIAS(_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc, hipCreateSurfaceObject,
          (hipSurfaceObject_t *, handle), (const hipResourceDesc *, viewed));
HIP_ALIAS(_Z23hipDestroySurfaceObjectP13__hip_surface, hipDestroySurfaceObject,
          (hipSurfaceObject_t, handle));
