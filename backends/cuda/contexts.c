/* Hooks on contexts, whose end takes their memory along. */
#include "core/events/contexts.h"
#include "backends/cuda/device_ops.h"
#include "backends/cuda/driver.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/kernels.h"
#include "core/strict/sweeps.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_DEVICES = 256 };

static PER_PROCESS _Atomic(CUcontext) primary_contexts[MOST_DEVICES];

/* The contexts that are not primary ones. */
static PER_PROCESS struct table others;
static PER_PROCESS atomic_bool has_others;
struct other {
    struct entry entry;
    uintptr_t context;
    uintptr_t primary; /* of a green context, which is a share of that one; else 0 */
};

static void add_other(CUcontext context, CUcontext primary)
{
    core_lock();
    struct other *other = table_obtain(&others, &context, sizeof(CUcontext), sizeof *other);
    if (other)
        other->primary = (uintptr_t)primary;
    has_others = true;
    core_unlock();
}

static void remove_other(CUcontext context)
{
    core_lock();
    struct other *other = table_find(&others, &context, sizeof(CUcontext));
    if (other)
        table_remove(&others, other, sizeof *other);
    core_unlock();
}

static struct other find_other(uintptr_t context)
{
    core_lock();
    const struct other *found = table_find(&others, &context, sizeof context);
    struct other other = found ? *found : (struct other){0};
    core_unlock();
    return other;
}

uintptr_t cuda_separate_context(CUcontext context)
{
    if (!has_others)
        return 0;
    struct other other = find_other(context ? (uintptr_t)context : cuda_current_context());
    return other.primary ? 0 : other.context;
}

uintptr_t cuda_owning_context(void)
{
    uintptr_t current = cuda_current_context(),
              primary = has_others ? find_other(current).primary : 0;
    return primary ? primary : current;
}

static CUresult created(CUresult result, const CUcontext *context)
{
    if (result == CUDA_SUCCESS) {
        add_other(*context, NULL);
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

static void destroyed(struct call *call, CUcontext context)
{
    cuda_forget_device_ops((uintptr_t)context);
    kernels_unbind_all(); /* its modules went with it, and their handles will be used again */
    context_destroyed(call, (uintptr_t)context, strstr(call->api, "Reset"));
}

CUDA_LASTING_HOOK(cuCtxDestroy_v2, (CUcontext, context))
{
    if (context) {
        call->context = cuda_separate_context(context);
        sweep_all(call, (uintptr_t)context);
    }
    CUresult result = FORWARD(context);
    if (result == CUDA_SUCCESS) {
        remove_other(context);
        destroyed(call, context);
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

/* A release ends the primary context only if it is the last. */
static void released(struct call *call, CUdevice device)
{
    unsigned flags = 0;
    int active = true;
    call->device = device;
    call->context = 0;
    DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
    if (!active)
        destroyed(call, device < MOST_DEVICES ? primary_contexts[device] : NULL);
}

CUDA_LASTING_HOOK(cuDevicePrimaryCtxRelease_v2, (CUdevice, device))
{
    bool is_known = device >= 0 && device < MOST_DEVICES && primary_contexts[device];
    if (is_known && strstr(call->api, "Reset"))
        sweep_all(call, (uintptr_t)primary_contexts[device]);
    CUresult result = FORWARD(device);
    if (result == CUDA_SUCCESS)
        released(call, device);
    return result;
}
CUDA_LASTING_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, 0, (CUdevice, device));
CUDA_LASTING_ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxRelease_v2, 0, (CUdevice, device));
CUDA_LASTING_ALIAS(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxRelease_v2, 0, (CUdevice, device));

#if CUDA_VERSION >= 12040
CUcontext cuda_context_of_green(CUgreenCtx green)
{
    CUcontext context = NULL;
    if (green)
        DRIVER(cuCtxFromGreenCtx)(&context, green);
    return context;
}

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
    add_other(cuda_context_of_green(*green), primary);
    return result;
}

CUDA_LASTING_HOOK(cuGreenCtxDestroy, (CUgreenCtx, green))
{
    CUcontext context = cuda_context_of_green(green);
    CUdevice device = context ? cuda_device_of(context) : NO_DEVICE;
    CUresult result = FORWARD(green);
    if (result != CUDA_SUCCESS || device == NO_DEVICE)
        return result;
    remove_other(context);
    cuda_forget_device_ops((uintptr_t)context);
    kernels_unbind_all();
    released(call, device);
    return result;
}
#endif
