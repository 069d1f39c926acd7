/* What the hooks that create and destroy handles share. */
#pragma once

#include "backends/cuda/driver.h"

CUresult cuda_created(struct call *call, CUresult result, enum make make, uintptr_t handle);

#define DESTROY(handle, ...)                                     \
    __extension__({                                              \
        struct resource *resource = resource_destroying(handle); \
        CUresult result = FORWARD(__VA_ARGS__);                  \
        resource_destroyed(resource, cuda_outcome(result));      \
        result;                                                  \
    })

#define DESTROY_HOOK(name, type)                                             \
    CUDA_HOOK(name, (type, handle))                                          \
    {                                                                        \
        return DESTROY((struct handle){.value = (uintptr_t)handle}, handle); \
    }

/* For a function whose first parameter is (type *, handle). */
#define CREATE_HOOK(name, make, ...)                               \
    CUDA_HOOK(name, __VA_ARGS__)                                   \
    {                                                              \
        CUresult result = FORWARD(ARGUMENTS(__VA_ARGS__));         \
        return cuda_created(call, result, make, IF_DONE(*handle)); \
    }
