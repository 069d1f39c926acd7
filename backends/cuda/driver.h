/* What all hooks on the CUDA driver share. */
#pragma once

/* This declares every version of every function under its exported name. */
#define __CUDA_API_VERSION_INTERNAL
#define CUDA_ENABLE_DEPRECATED

#include "backends/common/forward.h"
#include "core/base/compiler.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"

#include <cuda.h>

extern const struct backend cuda_backend;
extern const struct allocator cuda_allocator;

#define CUDA_HOOK(name, ...) \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, 0, name, __VA_ARGS__)
/* The suffix is _ptsz if the function takes a stream, and _ptds if it implies the default one. */
#define CUDA_TWINS(name, suffix, ...) \
    HOOK_WITH_TWIN(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, name, suffix, __VA_ARGS__)
/* Another version of a function, with the same parameters as one that is hooked above. */
#define CUDA_ALIAS(symbol, handler, ...) \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, symbol, handler, 0, __VA_ARGS__)
/* A hook that strict mode's blocks need even after spacesan has given up, and its other names. */
#define CUDA_LASTING_HOOK(name, ...) \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, HOOK_OUTLASTS, name, __VA_ARGS__)
#define CUDA_LASTING_ALIAS(symbol, handler, flags, ...)                              \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, symbol, handler, \
                HOOK_OUTLASTS | (flags), __VA_ARGS__)

#define API_HOOK CUDA_HOOK
#define API_DONE CUDA_SUCCESS
#define API_REFUSED CUDA_ERROR_INVALID_VALUE
#define OUTCOME(result) cuda_outcome(call, result)
#define CREATED(result, kind, handle) cuda_created(call, result, kind, handle)

/* The driver's own function, for a call of ours. If the driver lacks it, the call fails. */
#define DRIVER(name) DRIVER_AS(__typeof__(&(name)), #name)
/* For a function that older headers do not declare. */
#define DRIVER_AS(type, name)                     \
    __extension__({                               \
        static _Atomic(void *) function_;         \
        if (!function_)                           \
            function_ = cuda_find_function(name); \
        (type) function_;                         \
    })
COLD void *cuda_find_function(const char *name);

/* Also notes a kernel's fault in the call. */
enum outcome cuda_outcome(struct call *call, CUresult result);
CUresult cuda_created(struct call *call, CUresult result, enum allocation_kind kind,
                      uintptr_t handle);
uintptr_t cuda_current_context(void);
/* The one whose end takes new memory along: the current one, or a green one's primary. */
uintptr_t cuda_owning_context(void);
/* This context, or with NULL the current one, as struct call has it. */
uintptr_t cuda_separate_context(CUcontext context);
#if CUDA_VERSION >= 12040
CUcontext cuda_context_of_green(CUgreenCtx green);
#endif
int cuda_current_device(void);
int cuda_attribute(CUdevice_attribute name, int device);
int cuda_device_of(CUcontext context);
struct place cuda_place_of_location(CUmemLocation location);

/* Notes the stream that the call works on, and whether it is being captured. */
void cuda_use_stream(struct call *call, CUstream stream);

bool cuda_has_open_capture(void);

enum progress cuda_progress(const struct call *call, const struct copy *copy);
struct copy cuda_describe_copy(const CUDA_MEMCPY3D *description);
/* Bytes in one element of an array, or 0 if the format has no simple size. */
size_t cuda_element_size(CUarray_format format, unsigned channels);
size_t cuda_array_bytes(CUDA_ARRAY3D_DESCRIPTOR shape, unsigned levels);

/* The driver's descriptions of a launch have fields of the same names. */
#define CUDA_SHAPE(d, function, arguments)                             \
    ((struct launch){NULL,                                             \
                     (uintptr_t)(function),                            \
                     {(d)->gridDimX, (d)->gridDimY, (d)->gridDimZ},    \
                     {(d)->blockDimX, (d)->blockDimY, (d)->blockDimZ}, \
                     (d)->sharedMemBytes,                              \
                     false,                                            \
                     arguments})
/* Adds the kernel's description, and the arguments in `extra`. */
void cuda_describe_launch(struct launch *launch, void *const *extra);
