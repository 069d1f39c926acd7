/* The stand-in's contexts, plain handles, and resolver. */
#include "tests/standins/cuda/standin.h"

#include <stdio.h>

static struct CUctx_st primaries[DEVICES] = {{0, 0}, {1, 0}};
static _Thread_local CUcontext current;

CUcontext current_context(void)
{
    return current ? current : &primaries[0];
}

FUNCTION(cuInit, (unsigned, flags))
{
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

FUNCTION(cuDeviceGetCount, (int *, count))
{
    *count = getenv("STANDIN_ONE_GPU") ? 1 : DEVICES;
    return CUDA_SUCCESS;
}

FUNCTION(cuDriverGetVersion, (int *, version))
{
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

FUNCTION(cuDeviceGetName, (char *, name), (int, size), (CUdevice, device))
{
    strncpy(name, "Stand-in", size);
    return device < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

FUNCTION(cuDevicePrimaryCtxRetain, (CUcontext *, context), (CUdevice, device))
{
    *context = &primaries[device];
    primaries[device].references++;
    return CUDA_SUCCESS;
}

FUNCTION(cuDevicePrimaryCtxReset_v2, (CUdevice, device))
{
    primaries[device].references = 0;
    fault = CUDA_SUCCESS;
    memory_drop_context(&primaries[device]);
    return CUDA_SUCCESS;
}

FUNCTION(cuDevicePrimaryCtxRelease_v2, (CUdevice, device))
{
    return --primaries[device].references ? CUDA_SUCCESS : cuDevicePrimaryCtxReset_v2(device);
}

FUNCTION(cuDevicePrimaryCtxGetState, (CUdevice, device), (unsigned *, flags), (int *, active))
{
    *flags = 0;
    *active = primaries[device].references > 0;
    return CUDA_SUCCESS;
}

FUNCTION(cuCtxCreate_v2, (CUcontext *, context), (unsigned, flags), (CUdevice, device))
{
    *context = current = calloc(1, sizeof **context);
    current->device = device;
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 13000
FUNCTION(cuCtxCreate_v4, (CUcontext *, context), (CUctxCreateParams *, parameters),
         (unsigned, flags), (CUdevice, device))
{
    return cuCtxCreate_v2(context, flags, device);
}
#endif

FUNCTION(cuCtxDestroy_v2, (CUcontext, context))
{
    memory_drop_context(context);
    current = NULL;
    free(context);
    return CUDA_SUCCESS;
}

FUNCTION(cuCtxSetFlags, (unsigned, flags))
{
    current_context()->flags = flags;
    return CUDA_SUCCESS;
}

FUNCTION(cuCtxGetFlags, (unsigned *, flags))
{
    *flags = current_context()->flags;
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12050
FUNCTION(cuGreenCtxCreate, (CUgreenCtx *, green), (CUdevResourceDesc, share), (CUdevice, device),
         (unsigned, flags))
{
    CUcontext context = calloc(1, sizeof *context);
    context->device = device;
    primaries[device].references++;
    *green = (CUgreenCtx)context;
    return CUDA_SUCCESS;
}

FUNCTION(cuGreenCtxDestroy, (CUgreenCtx, green))
{
    CUdevice device = ((CUcontext)green)->device;
    free(green);
    return cuDevicePrimaryCtxRelease_v2(device);
}

FUNCTION(cuCtxFromGreenCtx, (CUcontext *, context), (CUgreenCtx, green))
{
    *context = (CUcontext)green;
    return CUDA_SUCCESS;
}

FUNCTION(cuGreenCtxStreamCreate, (CUstream *, stream), (CUgreenCtx, green), (unsigned, flags),
         (int, priority))
{
    *stream = calloc(1, 64);
    return CUDA_SUCCESS;
}
#endif

FUNCTION(cuCtxSetCurrent, (CUcontext, context))
{
    current = context;
    return CUDA_SUCCESS;
}

FUNCTION(cuCtxGetCurrent, (CUcontext *, context))
{
    *context = current_context();
    return CUDA_SUCCESS;
}

FUNCTION(cuCtxGetDevice, (CUdevice *, device))
{
    *device = current_context()->device;
    return CUDA_SUCCESS;
}

static _Thread_local CUcontext pushed_over;

FUNCTION(cuCtxPushCurrent_v2, (CUcontext, context))
{
    pushed_over = current;
    return cuCtxSetCurrent(context);
}

FUNCTION(cuCtxPopCurrent_v2, (CUcontext *, context))
{
    *context = current;
    return cuCtxSetCurrent(pushed_over);
}

FUNCTION(cuCtxEnablePeerAccess, (CUcontext, peer), (unsigned, flags))
{
    current_context()->has_peer = true;
    return CUDA_SUCCESS;
}

#define HANDLE(type, create, destroy, ...)          \
    FUNCTION(create, (type *, handle), __VA_ARGS__) \
    {                                               \
        *handle = calloc(1, 64);                    \
        return CUDA_SUCCESS;                        \
    }                                               \
    FUNCTION(destroy, (type, handle))               \
    {                                               \
        free(handle);                               \
        return CUDA_SUCCESS;                        \
    }

HANDLE(CUstream, cuStreamCreate, cuStreamDestroy_v2, (unsigned, flags))
HANDLE(CUevent, cuEventCreate, cuEventDestroy_v2, (unsigned, flags))
HANDLE(CUmipmappedArray, cuMipmappedArrayCreate, cuMipmappedArrayDestroy,
       (const CUDA_ARRAY3D_DESCRIPTOR *, shape), (unsigned, levels))
HANDLE(CUmemoryPool, cuMemPoolCreate, cuMemPoolDestroy, (const CUmemPoolProps *, properties))

FUNCTION(cuTexObjectCreate, (CUtexObject *, texture), (const CUDA_RESOURCE_DESC *, viewed),
         (const CUDA_TEXTURE_DESC *, sampling), (const CUDA_RESOURCE_VIEW_DESC *, view))
{
    static CUtexObject last;
    *texture = ++last;
    return CUDA_SUCCESS;
}

FUNCTION(cuTexObjectDestroy, (CUtexObject, texture))
{
    return texture ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Arrays hold floats, in at most two dimensions. */
FUNCTION(cuArray3DCreate_v2, (CUarray *, array), (const CUDA_ARRAY3D_DESCRIPTOR *, shape))
{
    *array = calloc(1, sizeof **array + sizeof(float) * shape->Width * shape->Height);
    (*array)->shape = *shape;
    return CUDA_SUCCESS;
}

FUNCTION(cuArrayDestroy, (CUarray, array))
{
    free(array);
    return CUDA_SUCCESS;
}

extern const struct function __start_functions[], __stop_functions[];

static void *find(const char *name, const char *version, const char *suffix)
{
    char full[100];
    snprintf(full, sizeof full, "%s%s%s", name, version, suffix);
    for (const struct function *row = __start_functions; row != __stop_functions; row++)
        if (strcmp(row->name, full) == 0)
            return row->address;
    return NULL;
}

static void nameless(void)
{
}

/* With STANDIN_NAMELESS in the environment, it answers with a function that it does not export. */
FUNCTION(cuGetProcAddress, (const char *, name), (void **, address), (int, version),
         (cuuint64_t, flags))
{
    static const char *const suffixes[] = {"_ptsz", "_ptds", ""};
    bool old_resolver = strcmp(name, "cuGetProcAddress") == 0 && version < 12000;
    *address = getenv("STANDIN_NAMELESS") ? nameless : NULL;
    for (int i = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? 0 : 2; i < 3; i++) {
        *address = *address || old_resolver ? *address : find(name, "_v2", suffixes[i]);
        *address = *address ? *address : find(name, "", suffixes[i]);
    }
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

FUNCTION(cuGetProcAddress_v2, (const char *, name), (void **, address), (int, version),
         (cuuint64_t, flags), (CUdriverProcAddressQueryResult *, status))
{
    return cuGetProcAddress(name, address, version, flags);
}
