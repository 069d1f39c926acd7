/* All that a file of hooks on the CUDA driver needs. */
#pragma once

#include "backends/common/forward.h"
#include "backends/common/hook_templates.h"
#include "backends/cuda/backend.h"
#include "backends/cuda/context_table.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/streams.h"
#include "shim/hooks/hook.h"

#define CUDA_HOOK(name, ...) \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, 0, name, __VA_ARGS__)
/* The suffix is _ptsz if the function takes a stream, and _ptds if it implies the default one. */
#define CUDA_TWINS(name, suffix, ...) \
    HOOK_WITH_TWIN(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, name, suffix, __VA_ARGS__)
/* Another version of a function, with the same parameters as one that is hooked above. */
#define CUDA_ALIAS(symbol, handler, ...) \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, symbol, handler, 0, __VA_ARGS__)
/* A hook that stays active after tracking stops, while padded blocks remain, and its aliases. */
#define CUDA_LASTING_HOOK(name, ...) \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, HOOK_OUTLASTS, name, __VA_ARGS__)
#define CUDA_LASTING_ALIAS(symbol, handler, flags, ...)                              \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, symbol, handler, \
                HOOK_OUTLASTS | (flags), __VA_ARGS__)

/* For forward.h and hook_templates.h. */
#define API_HOOK CUDA_HOOK
#define API_STREAM_HOOK(name, ...) CUDA_TWINS(name, _ptsz, __VA_ARGS__)
#define API_DONE CUDA_SUCCESS
#define API_REFUSED CUDA_ERROR_INVALID_VALUE
#define API_NON_BLOCKING CU_STREAM_NON_BLOCKING
#define OUTCOME(result) cuda_outcome(call, result)
#define LAUNCH_OUTCOME OUTCOME
#define OWNING_CONTEXT cuda_owning_context()
#define USE_STREAM(stream) cuda_use_stream(call, stream)
