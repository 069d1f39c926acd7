/* The stand-in's streams, events, pools, arrays, textures and surfaces. */
#include "tests/standins/cuda/standin.h"

#define CREATOR(name, type, ...)                  \
    FUNCTION(name, (type *, handle), __VA_ARGS__) \
    {                                             \
        *handle = calloc(1, 64);                  \
        return CUDA_SUCCESS;                      \
    }
#define DESTROYER(name, type)      \
    FUNCTION(name, (type, handle)) \
    {                              \
        free(handle);              \
        return CUDA_SUCCESS;       \
    }

FUNCTION(cuStreamCreateWithPriority, (CUstream *, stream), (unsigned, flags), (int, priority))
{
    *stream = calloc(1, 64);
    (*stream)->context = current_context();
    return CUDA_SUCCESS;
}

FUNCTION(cuStreamCreate, (CUstream *, stream), (unsigned, flags))
{
    return cuStreamCreateWithPriority(stream, flags, 0);
}

DESTROYER(cuStreamDestroy, CUstream)
DESTROYER(cuStreamDestroy_v2, CUstream)

CREATOR(cuEventCreate, CUevent, (unsigned, flags))
CREATOR(cuIpcOpenEventHandle, CUevent, (CUipcEventHandle, exported))
DESTROYER(cuEventDestroy, CUevent)
DESTROYER(cuEventDestroy_v2, CUevent)

CREATOR(cuMemPoolCreate, CUmemoryPool, (const CUmemPoolProps *, properties))
CREATOR(cuMemPoolImportFromShareableHandle, CUmemoryPool, (void *, exported),
        (CUmemAllocationHandleType, type), (unsigned long long, flags))
DESTROYER(cuMemPoolDestroy, CUmemoryPool)

CREATOR(cuMipmappedArrayCreate, CUmipmappedArray, (const CUDA_ARRAY3D_DESCRIPTOR *, shape),
        (unsigned, levels))
DESTROYER(cuMipmappedArrayDestroy, CUmipmappedArray)

/* Arrays hold floats, in at most two dimensions. */
FUNCTION(cuArray3DCreate_v2, (CUarray *, array), (const CUDA_ARRAY3D_DESCRIPTOR *, shape))
{
    size_t rows = shape->Height ? shape->Height : 1;
    *array = calloc(1, sizeof **array + sizeof(float) * shape->Width * rows);
    (*array)->shape = *shape;
    return CUDA_SUCCESS;
}

FUNCTION(cuArrayCreate_v2, (CUarray *, array), (const CUDA_ARRAY_DESCRIPTOR *, flat))
{
    CUDA_ARRAY3D_DESCRIPTOR shape = {.Width = flat->Width,
                                     .Height = flat->Height,
                                     .Format = flat->Format,
                                     .NumChannels = flat->NumChannels};
    return cuArray3DCreate_v2(array, &shape);
}

FUNCTION(cuArray3DGetDescriptor_v2, (CUDA_ARRAY3D_DESCRIPTOR *, shape), (CUarray, array))
{
    *shape = array->shape;
    return CUDA_SUCCESS;
}

DESTROYER(cuArrayDestroy, CUarray)

/* Textures and surfaces are each numbered from 1. */
#define NUMBERED(type, create, destroy, ...)                                 \
    FUNCTION(create, (type *, number),                                       \
             (const CUDA_RESOURCE_DESC *, viewed)__VA_OPT__(, ) __VA_ARGS__) \
    {                                                                        \
        static type last;                                                    \
        *number = ++last;                                                    \
        return CUDA_SUCCESS;                                                 \
    }                                                                        \
    FUNCTION(destroy, (type, number))                                        \
    {                                                                        \
        return number ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;             \
    }

NUMBERED(CUtexObject, cuTexObjectCreate, cuTexObjectDestroy, (const CUDA_TEXTURE_DESC *, sampling),
         (const CUDA_RESOURCE_VIEW_DESC *, view))
NUMBERED(CUsurfObject, cuSurfObjectCreate, cuSurfObjectDestroy)
