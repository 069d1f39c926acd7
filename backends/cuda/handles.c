/* Hooks that create and destroy streams, events, pools, arrays, textures and surfaces. */
#include "backends/cuda/context_table.h"
#include "backends/cuda/formats.h"
#include "backends/cuda/hooks.h"

CREATE_STREAM_HOOK(cuStreamCreate, (CUstream *, handle), (unsigned, flags))
CREATE_STREAM_HOOK(cuStreamCreateWithPriority, (CUstream *, handle), (unsigned, flags),
                   (int, priority))
#if CUDA_VERSION >= 12050
/* The stream belongs to the green context, whichever is current, and is always non-blocking. */
CUDA_HOOK(cuGreenCtxStreamCreate, (CUstream *, handle), (CUgreenCtx, green), (unsigned, flags),
          (int, priority))
{
    CUresult result = FORWARD(handle, green, flags, priority);
    if (result != CUDA_SUCCESS ||
        DRIVER(cuCtxPushCurrent_v2)(cuda_context_of_green(green)) != CUDA_SUCCESS)
        return result;
    struct creation creation = {.kind = RESOURCE_STREAM,
                                .handle.value = (uintptr_t)*handle,
                                .context = cuda_owning_context(),
                                .is_non_blocking = true};
    call->device = cuda_current_device();
    call->context = 0;
    DRIVER(cuCtxPopCurrent_v2)(&(CUcontext){NULL});
    resource_created(call, &creation, OUTCOME_DONE);
    return result;
}
#endif
DESTROY_HOOK(cuStreamDestroy, CUstream)
DESTROY_HOOK(cuStreamDestroy_v2, CUstream)

CREATE_HOOK(cuEventCreate, RESOURCE_EVENT, (CUevent *, handle), (unsigned, flags))

CUDA_HOOK(cuIpcOpenEventHandle, (CUevent *, handle), (CUipcEventHandle, exported))
{
    CUresult result = FORWARD(handle, exported);
    result = CREATED(result, RESOURCE_EVENT, IF_DONE(*handle));
    event_escaped(IF_DONE(*handle));
    return result;
}

CUDA_HOOK(cuIpcGetEventHandle, (CUipcEventHandle *, exported), (CUevent, event))
{
    event_escaped((uintptr_t)event);
    return FORWARD(exported, event);
}

DESTROY_HOOK(cuEventDestroy, CUevent)
DESTROY_HOOK(cuEventDestroy_v2, CUevent)

CUDA_HOOK(cuMemPoolCreate, (CUmemoryPool *, handle), (const CUmemPoolProps *, properties))
{
    CUresult result = FORWARD(handle, properties);
    if (result == CUDA_SUCCESS && properties->handleTypes)
        shared_pool_created();
    return CREATED(result, RESOURCE_POOL, IF_DONE(*handle));
}

CREATE_HOOK(cuMemPoolImportFromShareableHandle, RESOURCE_POOL, (CUmemoryPool *, handle),
            (void *, exported), (CUmemAllocationHandleType, type), (unsigned long long, flags))
DESTROY_HOOK(cuMemPoolDestroy, CUmemoryPool)

static CUresult array_created(struct call *call, CUresult result, uintptr_t handle,
                              const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels)
{
    if (!shape)
        return result;
    struct extent extent = {shape->Width * cuda_element_size(shape->Format, shape->NumChannels),
                            shape->Height ? shape->Height : 1, shape->Depth ? shape->Depth : 1};
    bool has_memory = !(shape->Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING));
    struct creation creation = {.kind = RESOURCE_ARRAY,
                                .handle.value = handle,
                                .context = cuda_owning_context(),
                                .place = place_of(SPACE_DEVICE, cuda_current_device()),
                                .bytes = has_memory ? cuda_array_bytes(*shape, levels) : 0,
                                .extent = extent};
    resource_created(call, &creation, OUTCOME(result));
    return result;
}

CUDA_HOOK(cuArrayCreate_v2, (CUarray *, array), (const CUDA_ARRAY_DESCRIPTOR *, flat))
{
    CUresult result = FORWARD(array, flat);
    if (!flat)
        return result;
    CUDA_ARRAY3D_DESCRIPTOR shape = {.Width = flat->Width,
                                     .Height = flat->Height,
                                     .Format = flat->Format,
                                     .NumChannels = flat->NumChannels};
    return array_created(call, result, IF_DONE(*array), &shape, 1);
}

CUDA_HOOK(cuArray3DCreate_v2, (CUarray *, array), (const CUDA_ARRAY3D_DESCRIPTOR *, shape))
{
    CUresult result = FORWARD(array, shape);
    return array_created(call, result, IF_DONE(*array), shape, 1);
}

CUDA_HOOK(cuMipmappedArrayCreate, (CUmipmappedArray *, array),
          (const CUDA_ARRAY3D_DESCRIPTOR *, shape), (unsigned, levels))
{
    CUresult result = FORWARD(array, shape, levels);
    return array_created(call, result, IF_DONE(*array), shape, levels);
}

DESTROY_HOOK(cuArrayDestroy, CUarray)
DESTROY_HOOK(cuMipmappedArrayDestroy, CUmipmappedArray)

/* Textures and surfaces are numbered from 1 in each context. */
static struct handle view_handle(enum allocation_kind kind, uintptr_t number)
{
    return (struct handle){number, cuda_owning_context() + kind};
}

static CUresult view_created(struct call *call, CUresult result, enum allocation_kind kind,
                             uintptr_t number, const CUDA_RESOURCE_DESC *viewed)
{
    /* Every member of the union begins with the array or the address. */
    struct creation creation = {.kind = kind,
                                .handle = view_handle(kind, number),
                                .context = cuda_owning_context(),
                                .subject = IF_DONE(viewed->res.linear.devPtr)};
    resource_created(call, &creation, OUTCOME(result));
    return result;
}

CUDA_HOOK(cuTexObjectCreate, (CUtexObject *, texture), (const CUDA_RESOURCE_DESC *, viewed),
          (const CUDA_TEXTURE_DESC *, sampling), (const CUDA_RESOURCE_VIEW_DESC *, view))
{
    CUresult result = FORWARD(texture, viewed, sampling, view);
    return view_created(call, result, RESOURCE_TEXTURE, IF_DONE(*texture), viewed);
}

CUDA_HOOK(cuSurfObjectCreate, (CUsurfObject *, surface), (const CUDA_RESOURCE_DESC *, viewed))
{
    CUresult result = FORWARD(surface, viewed);
    return view_created(call, result, RESOURCE_SURFACE, IF_DONE(*surface), viewed);
}

CUDA_HOOK(cuTexObjectDestroy, (CUtexObject, texture))
{
    return FORWARD_DESTROY(view_handle(RESOURCE_TEXTURE, texture), texture);
}

CUDA_HOOK(cuSurfObjectDestroy, (CUsurfObject, surface))
{
    return FORWARD_DESTROY(view_handle(RESOURCE_SURFACE, surface), surface);
}
