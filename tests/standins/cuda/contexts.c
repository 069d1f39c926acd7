/* The stand-in's devices and contexts. */
#include "tests/standins/cuda/standin.h"

#include <stdatomic.h>

static struct CUctx_st primaries[DEVICES] = {{0, 0}, {1, 0}};
static _Thread_local CUcontext current;
static _Atomic(CUcontext) last_destroyed; /* its handle is the next context's */

static _Atomic(void (*)(void)) at_next_end;

/* Has a test act once, when a context has ended and the call that ended it has not returned. */
__attribute__((visibility("default"))) void standin_when_context_ends(void (*act)(void))
{
    at_next_end = act;
}

static void let_test_act(void)
{
    void (*act)(void) = atomic_exchange(&at_next_end, NULL);
    if (act)
        act();
}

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

FUNCTION(cuDeviceGet, (CUdevice *, device), (int, ordinal))
{
    *device = ordinal;
    return ordinal < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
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

TWO_NAMES(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset, (CUdevice, device))
{
    primaries[device].references = 0;
    fault = CUDA_SUCCESS;
    modules_unload(&primaries[device]);
    memory_drop_context(&primaries[device]);
    let_test_act();
    return CUDA_SUCCESS;
}

TWO_NAMES(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease, (CUdevice, device))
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
    CUcontext reused = atomic_exchange(&last_destroyed, NULL);
    *context = current = reused ? reused : malloc(sizeof **context);
    *current = (struct CUctx_st){.device = device};
    return CUDA_SUCCESS;
}

FUNCTION(cuCtxCreate_v3, (CUcontext *, context), (CUexecAffinityParam *, affinities), (int, count),
         (unsigned, flags), (CUdevice, device))
{
    return cuCtxCreate_v2(context, flags, device);
}

#if CUDA_VERSION < 12050
typedef void CUctxCreateParams;
#endif
FUNCTION(cuCtxCreate_v4, (CUcontext *, context), (CUctxCreateParams *, parameters),
         (unsigned, flags), (CUdevice, device))
{
    return cuCtxCreate_v2(context, flags, device);
}

TWO_NAMES(cuCtxDestroy_v2, cuCtxDestroy, (CUcontext, context))
{
    modules_unload(context);
    memory_drop_context(context);
    current = NULL;
    free(atomic_exchange(&last_destroyed, context));
    let_test_act();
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

#if CUDA_VERSION >= 12040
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
    cuStreamCreateWithPriority(stream, flags, priority);
    (*stream)->context = (CUcontext)green;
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

FUNCTION(cuCtxDisablePeerAccess, (CUcontext, peer))
{
    if (!current_context()->has_peer)
        return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    current_context()->has_peer = false;
    return CUDA_SUCCESS;
}
