/* Hooks cuGetProcAddress, through which the CUDA runtime reaches every other function. */
#include "backends/cuda/driver.h"

#include "core/engine.h"

#include <dlfcn.h>

#define CUDA_PASSIVE_HOOK(name, ...) \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, GUARD_PASSIVE, name, __VA_ARGS__)

/*
 * One name stands for several functions, by version and flags. The driver hands out its exported
 * symbols, so the answer itself says which one it is, and no wrapper gets a wrong signature.
 */
static void substitute(const char *requested, void **function, int version)
{
    if (version / 1000 > CUDA_VERSION / 1000)
        engine_notice("the program uses a newer CUDA than spacesan was built with; "
                      "functions that are new in it go unseen");
    Dl_info info;
    if (!function || !*function)
        return;
    bool exported = dladdr(*function, &info) && info.dli_saddr == *function;
    struct hook *hook = exported ? hook_named(info.dli_sname) : NULL;
    if (hook)
        *function = hook_substitute(hook, *function);
    else if (!exported && strcmp(requested, "cuMemAlloc") == 0 &&
             *function != hook_named("cuMemAlloc_v2")->substitute)
        engine_fail("cuGetProcAddress hands out functions that spacesan cannot identify");
}

CUDA_PASSIVE_HOOK(cuGetProcAddress, (const char *, name), (void **, function), (int, version),
                  (cuuint64_t, flags))
{
    CUresult result = FORWARD(name, function, version, flags);
    if (result == CUDA_SUCCESS)
        substitute(name, function, version);
    return result;
}

CUDA_PASSIVE_HOOK(cuGetProcAddress_v2, (const char *, name), (void **, function), (int, version),
                  (cuuint64_t, flags), (CUdriverProcAddressQueryResult *, status))
{
    CUresult result = FORWARD(name, function, version, flags, status);
    if (result == CUDA_SUCCESS)
        substitute(name, function, version);
    return result;
}
