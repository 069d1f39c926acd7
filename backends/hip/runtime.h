/* What all hooks on the HIP runtime share. */
#pragma once

#include "backends/hip/abi.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Later headers declare what abi.h stands in for, under other names. */
#if HIP_VERSION_MAJOR > 5 || HIP_VERSION_MINOR > 2
#define HOOK_CHECK(declaration) _Static_assert(1, "")
#endif

#include "backends/common/forward.h"
#include "core/interface/backend.h"

extern const struct backend hip_backend;
extern const struct allocator hip_allocator;

#define HIP_HOOK(name, ...) HOOK(hip_backend, hipError_t, hipErrorNoDevice, 0, name, __VA_ARGS__)
#define HIP_TWINS(name, ...) \
    HOOK_WITH_TWIN(hip_backend, hipError_t, hipErrorNoDevice, name, _spt, __VA_ARGS__)
/* Another name of a function that is hooked above. */
#define HIP_ALIAS(symbol, handler, ...) \
    HOOK_SYMBOL(hip_backend, hipError_t, hipErrorNoDevice, symbol, handler, 0, __VA_ARGS__)
/* A hook that strict mode's blocks need even after spacesan has given up. */
#define HIP_LASTING_HOOK(name, ...) \
    HOOK(hip_backend, hipError_t, hipErrorNoDevice, HOOK_OUTLASTS, name, __VA_ARGS__)

#define API_HOOK HIP_HOOK
#define API_DONE hipSuccess
#define API_REFUSED hipErrorInvalidValue
#define OUTCOME(result) hip_outcome(call, result)
#define CREATED(result, kind, handle) hip_created(call, result, kind, handle)

/* The runtime's own function. If the runtime lacks it, the call fails. */
#define RUNTIME(name)                             \
    __extension__({                               \
        static _Atomic(void *) function_;         \
        if (!function_)                           \
            function_ = hip_find_function(#name); \
        (__typeof__(&(name)))function_;           \
    })
void *hip_find_function(const char *name);

/* A call of ours, which leaves what hipGetLastError will return as it is, or is not made. */
#define ASK(call, name, ...) \
    (hip_may_ask(call) ? hip_asked(RUNTIME(name)(__VA_ARGS__)) : hipErrorNotReady)
bool hip_may_ask(const struct call *call);
hipError_t hip_asked(hipError_t result);

/* 502 for ROCm 5.2 */
int hip_release(void);
/* Such as gfx90a, or empty if the runtime does not say. */
struct architecture {
    char name[32];
};
struct architecture hip_architecture(int device);
int hip_attribute(int name, int device);
/* A reset takes what belongs to the device, which stands where CUDA has a context. */
static inline uintptr_t hip_context(const struct call *call)
{
    return call->device + 1;
}

/* Also completes the call with the node that a capture has made of it. */
enum outcome hip_outcome(struct call *call, hipError_t result);
hipError_t hip_created(struct call *call, hipError_t result, enum allocation_kind kind,
                       uintptr_t handle);
/* Notes the stream that the call works on, and the graph that it is being captured into. */
void hip_use_stream(struct call *call, hipStream_t stream);
void hip_note_captured_node(struct call *call);
bool hip_has_open_capture(void);

enum progress hip_progress(const struct call *call, const struct copy *copy);
struct copy hip_describe_linear(void *to, const void *from, size_t size, hipMemcpyKind kind);
struct copy hip_describe_to_symbol(struct call *call, const void *symbol, const void *from,
                                   size_t size, size_t offset, hipMemcpyKind kind);
struct copy hip_describe_from_symbol(struct call *call, void *to, const void *symbol, size_t size,
                                     size_t offset, hipMemcpyKind kind);
struct copy hip_describe_3d(const hipMemcpy3DParms *description);
struct copy hip_describe_driver_3d(const void *description);
struct launch hip_describe_launch(const void *function, dim3 grid, dim3 block, size_t shared_bytes,
                                  void **arguments, void **extra);

void hip_prepare_limits(struct call *call, struct launch *launch);

/* The kernel behind a host stub or a hipFunction_t, or NULL. */
const struct kernel *hip_kernel(const void *function);
/* The device address of a registered variable, or 0. From now on it has a record. */
uintptr_t hip_variable(struct call *call, const void *symbol);
