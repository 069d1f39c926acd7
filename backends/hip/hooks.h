/* All that a file of hooks on the HIP runtime needs. */
#pragma once

#include "backends/common/forward.h"
#include "backends/common/hook_templates.h"
#include "backends/hip/abi.h"
#include "backends/hip/backend.h"
#include "backends/hip/runtime.h"
#include "backends/hip/streams.h"
#include "shim/hooks/hook.h"

/* Headers after ROCm 5.2 declare some hooked functions with the types that abi.h stands in for. */
#if HIP_VERSION_MAJOR > 5 || HIP_VERSION_MINOR > 2
#undef HOOK_CHECK
#define HOOK_CHECK(declaration) _Static_assert(1, "")
#endif

#define HIP_HOOK(name, ...) HOOK(hip_backend, hipError_t, hipErrorNoDevice, 0, name, __VA_ARGS__)
#define HIP_TWINS(name, ...) \
    HOOK_WITH_TWIN(hip_backend, hipError_t, hipErrorNoDevice, name, _spt, __VA_ARGS__)
/* Another name of a function that is hooked above. */
#define HIP_ALIAS(symbol, handler, ...) \
    HOOK_SYMBOL(hip_backend, hipError_t, hipErrorNoDevice, symbol, handler, 0, __VA_ARGS__)
/* A hook that stays active after tracking stops, while padded blocks remain. */
#define HIP_LASTING_HOOK(name, ...) \
    HOOK(hip_backend, hipError_t, hipErrorNoDevice, HOOK_OUTLASTS, name, __VA_ARGS__)

/* For forward.h and hook_templates.h. */
#define API_HOOK HIP_HOOK
#define API_STREAM_HOOK HIP_TWINS
#define API_DONE hipSuccess
#define API_REFUSED hipErrorInvalidValue
#define API_NON_BLOCKING hipStreamNonBlocking
#define OUTCOME(result) hip_outcome(call, result)
#define LAUNCH_OUTCOME(result) hip_launch_outcome(call, result)
#define OWNING_CONTEXT hip_context(call)
#define USE_STREAM(stream) hip_use_stream(call, stream)
