/* Hooks on contexts. The end of a context frees all that was created in it. */
#include "backends/cuda/context_table.h"
#include "backends/cuda/deep/substitutes.h"
#include "backends/cuda/device_ops.h"
#include "backends/cuda/hooks.h"
#include "core/base/compiler.h"

enum { MOST_DEVICES = 256 };

static PER_PROCESS _Atomic(CUcontext) primary_contexts[MOST_DEVICES];

/* NULL if nothing has retained it. */
static CUcontext primary_context(CUdevice device)
{
    return device >= 0 && device < MOST_DEVICES ? primary_contexts[device] : NULL;
}

static CUresult created(CUresult result, const CUcontext *context)
{
    if (result == CUDA_SUCCESS) {
        cuda_add_context(*context, NULL);
        context_created((uintptr_t)*context);
    }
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

static void destroyed(struct call *call, CUcontext context, bool is_reset)
{
    cuda_forget_device_ops((uintptr_t)context);
    context_destroyed(call, (uintptr_t)context, is_reset);
    substitutes_forget_context((uintptr_t)context);
}

CUDA_LASTING_HOOK(cuCtxDestroy_v2, (CUcontext, context))
{
    if (context) {
        call->context = cuda_separate_context(context);
        context_ending(call, (uintptr_t)context);
    }
    CUresult result = FORWARD(context);
    if (result == CUDA_SUCCESS) {
        cuda_remove_context(context);
        destroyed(call, context, false);
    }
    return result;
}
CUDA_LASTING_ALIAS(cuCtxDestroy, cuCtxDestroy_v2, 0, (CUcontext, context));

CUDA_HOOK(cuDevicePrimaryCtxRetain, (CUcontext *, context), (CUdevice, device))
{
    CUresult result = FORWARD(context, device);
    if (result == CUDA_SUCCESS && device < MOST_DEVICES)
        primary_contexts[device] = *context;
    if (result == CUDA_SUCCESS)
        context_created((uintptr_t)*context);
    return result;
}

/* A reset always ends the primary context, but a release only if it is the last. */
static CUresult released(struct call *call, CUresult result, CUdevice device, bool is_reset)
{
    if (result != CUDA_SUCCESS)
        return result;
    unsigned flags = 0;
    int active = true;
    call->device = device;
    call->context = 0;
    DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
    if (!active)
        destroyed(call, primary_context(device), is_reset);
    return result;
}

CUDA_LASTING_HOOK(cuDevicePrimaryCtxRelease_v2, (CUdevice, device))
{
    return released(call, FORWARD(device), device, false);
}
CUDA_LASTING_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, 0, (CUdevice, device));

CUDA_LASTING_HOOK(cuDevicePrimaryCtxReset_v2, (CUdevice, device))
{
    if (primary_context(device))
        context_ending(call, (uintptr_t)primary_context(device));
    return released(call, FORWARD(device), device, true);
}
CUDA_LASTING_ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2, 0, (CUdevice, device));

#if CUDA_VERSION >= 12040

/* A green context retains the primary one, so a retain and a release of ours change nothing. */
CUDA_HOOK(cuGreenCtxCreate, (CUgreenCtx *, green), (CUdevResourceDesc, share), (CUdevice, device),
          (unsigned, flags))
{
    CUresult result = FORWARD(green, share, device, flags);
    CUcontext primary = NULL;
    if (result != CUDA_SUCCESS || device >= MOST_DEVICES ||
        DRIVER(cuDevicePrimaryCtxRetain)(&primary, device) != CUDA_SUCCESS)
        return result;
    DRIVER(cuDevicePrimaryCtxRelease_v2)(device);
    primary_contexts[device] = primary;
    cuda_add_context(cuda_context_of_green(*green), primary);
    return result;
}

CUDA_LASTING_HOOK(cuGreenCtxDestroy, (CUgreenCtx, green))
{
    CUcontext context = cuda_context_of_green(green);
    CUdevice device = context ? cuda_device_of(context) : NO_DEVICE;
    CUresult result = FORWARD(green);
    if (result != CUDA_SUCCESS || device == NO_DEVICE)
        return result;
    cuda_remove_context(context);
    cuda_forget_device_ops((uintptr_t)context);
    kernel_handles_expired();
    substitutes_forget_context((uintptr_t)context);
    return released(call, result, device, false);
}
#endif
