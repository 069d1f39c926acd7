/* Hooks on contexts, whose end takes their memory along. */
#include "backends/cuda/driver.h"

#include "backends/cuda/tools.h"
#include "core/engine.h"
#include "core/leaks.h"
#include "core/sweeps.h"

enum { MOST_DEVICES = 256 };

static PER_PROCESS _Atomic(CUcontext) primary_contexts[MOST_DEVICES];

static CUresult created(CUresult result, const CUcontext *context)
{
    if (result == CUDA_SUCCESS)
        context_created((uintptr_t)*context);
    return result;
}

CUDA_HOOK(cuCtxCreate_v2, (CUcontext *, context), (unsigned, flags), (CUdevice, device))
{
    return created(FORWARD(context, flags, device), context);
}

CUDA_HOOK(cuCtxCreate_v3, (CUcontext *, context), (CUexecAffinityParam *, affinities), (int, count),
          (unsigned, flags), (CUdevice, device))
{
    return created(FORWARD(context, affinities, count, flags, device), context);
}

#if CUDA_VERSION < 12050
typedef void CUctxCreateParams;
#endif
CUDA_HOOK(cuCtxCreate_v4, (CUcontext *, context), (CUctxCreateParams *, parameters),
          (unsigned, flags), (CUdevice, device))
{
    return created(FORWARD(context, parameters, flags, device), context);
}

static void destroyed(struct call *call, CUcontext context)
{
    cuda_forget_tools((uintptr_t)context);
    leaks_context_destroyed(call, (uintptr_t)context);
}

CUDA_HOOK(cuCtxDestroy_v2, (CUcontext, context))
{
    if (context)
        sweep_all(call, (uintptr_t)context);
    CUresult result = FORWARD(context);
    if (result == CUDA_SUCCESS)
        destroyed(call, context);
    return result;
}
CUDA_ALIAS(cuCtxDestroy, cuCtxDestroy_v2, (CUcontext, context));

CUDA_HOOK(cuDevicePrimaryCtxRetain, (CUcontext *, context), (CUdevice, device))
{
    CUresult result = FORWARD(context, device);
    if (result == CUDA_SUCCESS && device < MOST_DEVICES)
        primary_contexts[device] = *context;
    return created(result, context);
}

/* A release ends the primary context only if it is the last. */
CUDA_HOOK(cuDevicePrimaryCtxRelease_v2, (CUdevice, device))
{
    bool is_known = device >= 0 && device < MOST_DEVICES && primary_contexts[device];
    if (is_known && strstr(call->api, "Reset"))
        sweep_all(call, (uintptr_t)primary_contexts[device]);
    CUresult result = FORWARD(device);
    unsigned flags = 0;
    int active = true;
    call->device = device;
    if (result == CUDA_SUCCESS && is_known)
        DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
    if (!active)
        destroyed(call, primary_contexts[device]);
    return result;
}
CUDA_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, (CUdevice, device));
CUDA_ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxRelease_v2, (CUdevice, device));
CUDA_ALIAS(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxRelease_v2, (CUdevice, device));
