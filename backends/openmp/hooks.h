/* All that a file of hooks on an OpenMP runtime needs. */
#pragma once

#include "backends/common/forward.h"
#include "backends/openmp/backend.h"
#include "backends/openmp/runtime.h"
#include "shim/hooks/hook.h"

/*
 * `absent` is the result when no library defines the function. Only spacesan can end what strict
 * mode has padded, so the hooks go on after it has given up.
 */
#define OPENMP_HOOK(result, absent, name, ...) \
    HOOK(openmp_backend, result, absent, HOOK_OUTLASTS, name, __VA_ARGS__)
