/* Hooks cuGetProcAddress, through which the CUDA runtime reaches every other function. */
#include "backends/cuda/hooks.h"
#include "core/base/tracking.h"
#include "shim/loader/hook_table.h"

#include <string.h>

#define CUDA_PASSIVE_HOOK(name, ...) \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, HOOK_PASSIVE, name, __VA_ARGS__)

static void substitute(const char *requested, void **function)
{
    if (function && *function && !hook_substitute_resolved(requested, function) &&
        strcmp(requested, "cuMemAlloc") == 0)
        tracking_fail("cuGetProcAddress hands out functions that spacesan cannot identify");
}

CUDA_PASSIVE_HOOK(cuGetProcAddress, (const char *, name), (void **, function), (int, version),
                  (cuuint64_t, flags))
{
    CUresult result = FORWARD(name, function, version, flags);
    if (result == CUDA_SUCCESS)
        substitute(name, function);
    return result;
}

CUDA_PASSIVE_HOOK(cuGetProcAddress_v2, (const char *, name), (void **, function), (int, version),
                  (cuuint64_t, flags), (CUdriverProcAddressQueryResult *, status))
{
    CUresult result = FORWARD(name, function, version, flags, status);
    if (result == CUDA_SUCCESS)
        substitute(name, function);
    return result;
}
