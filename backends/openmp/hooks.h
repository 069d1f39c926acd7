/* All that a file of hooks on an OpenMP runtime needs. */
#pragma once

#include "backends/common/forward.h"
#include "backends/openmp/backend.h"
#include "backends/openmp/runtime.h"
#include "shim/hooks/hook.h"

/* `absent` is the result when no library defines the function. */
#define OPENMP_HOOK(result, absent, name, ...) \
    HOOK(openmp_backend, result, absent, 0, name, __VA_ARGS__)
