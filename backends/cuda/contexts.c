/* Hooks on contexts. The end of a context frees all that was created in it. */
#include "backends/cuda/context_table.h"
#include "backends/cuda/deep/substitutes.h"
#include "backends/cuda/device_ops.h"
#include "backends/cuda/hooks.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"

enum { MOST_DEVICES = 256 };

static PER_PROCESS _Atomic(CUcontext) primary_contexts[MOST_DEVICES];
static PER_PROCESS atomic_int retains[MOST_DEVICES]; /* of each primary context, as far as seen */

/* How many calls are destroying this context, or one whose handle has the same hash. */
static atomic_int *destroys_of(CUcontext context)
{
    static PER_PROCESS atomic_int counts[256];
    return &counts[table_hash(&context, sizeof(CUcontext)) % LENGTH(counts)];
}

/* NULL if nothing has retained it. */
static CUcontext primary_context(CUdevice device)
{
    return device >= 0 && device < MOST_DEVICES ? primary_contexts[device] : NULL;
}

static CUresult created(CUresult result, const CUcontext *context)
{
    if (result == CUDA_SUCCESS) {
        /* The handle may be that of a context whose end another thread has yet to record. */
        yield_until_zero(destroys_of(*context));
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
    ++*destroys_of(context);
    CUresult result = FORWARD(context);
    if (result == CUDA_SUCCESS) {
        cuda_remove_context(context);
        destroyed(call, context, false);
    } else if (context) {
        context_survived(call, (uintptr_t)context);
    }
    --*destroys_of(context);
    return result;
}
CUDA_LASTING_ALIAS(cuCtxDestroy, cuCtxDestroy_v2, 0, (CUcontext, context));

CUDA_HOOK(cuDevicePrimaryCtxRetain, (CUcontext *, context), (CUdevice, device))
{
    CUresult result = FORWARD(context, device);
    if (result == CUDA_SUCCESS && device < MOST_DEVICES) {
        primary_contexts[device] = *context;
        retains[device]++;
    }
    if (result == CUDA_SUCCESS)
        context_created((uintptr_t)*context);
    return result;
}

/* Says whether this seems to be the last release. Only the driver will know for sure. */
static bool begin_release(struct call *call, CUdevice device)
{
    bool seems_last = primary_context(device) && --retains[device] <= 0;
    if (seems_last)
        context_may_end(call, (uintptr_t)primary_context(device));
    return seems_last;
}

static bool is_active(CUdevice device)
{
    unsigned flags = 0;
    int active = true;
    DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
    return active;
}

/*
 * A reset always ends the primary context, but a release only if it is the last. `was_announced`
 * says that the core has been told of an end, which is taken back if there was none.
 */
static CUresult released(struct call *call, CUresult result, CUdevice device, bool was_announced,
                         bool is_reset)
{
    call->device = device;
    call->context = 0;
    bool has_ended = result == CUDA_SUCCESS && !is_active(device);
    /* The driver's answer corrects our count. A reset releases nothing. */
    if (!is_reset && primary_context(device) && (was_announced || has_ended))
        retains[device] = !has_ended;
    if (has_ended)
        destroyed(call, primary_context(device), is_reset);
    else if (was_announced)
        context_survived(call, (uintptr_t)primary_context(device));
    return result;
}

CUDA_LASTING_HOOK(cuDevicePrimaryCtxRelease_v2, (CUdevice, device))
{
    bool seems_last = begin_release(call, device);
    return released(call, FORWARD(device), device, seems_last, false);
}
CUDA_LASTING_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, 0, (CUdevice, device));

CUDA_LASTING_HOOK(cuDevicePrimaryCtxReset_v2, (CUdevice, device))
{
    CUcontext context = primary_context(device);
    if (context)
        context_ending(call, (uintptr_t)context);
    return released(call, FORWARD(device), device, context != NULL, true);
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
    retains[device]++;
    cuda_add_context(cuda_context_of_green(*green), primary);
    return result;
}

CUDA_LASTING_HOOK(cuGreenCtxDestroy, (CUgreenCtx, green))
{
    CUcontext context = cuda_context_of_green(green);
    CUdevice device = context ? cuda_device_of(context) : NO_DEVICE;
    if (device == NO_DEVICE)
        return FORWARD(green);
    bool seems_last = begin_release(call, device);
    CUresult result = FORWARD(green);
    if (result == CUDA_SUCCESS) {
        cuda_remove_context(context);
        cuda_forget_device_ops((uintptr_t)context);
        kernel_handles_expired();
        substitutes_forget_context((uintptr_t)context);
    }
    return released(call, result, device, seems_last, false);
}
#endif
