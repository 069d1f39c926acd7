/*
 * Our own calls to the HIP runtime. Make them without the lock.
 *
 * The runtime keeps a last error for each thread, which the program may read at any time, so our
 * calls must neither set nor erase it. Before ROCm 7 every call replaces that error. Since then
 * only a failure does. No release can put an earlier error back.
 */
#pragma once

#include "backends/common/real_function.h"
#include "backends/hip/abi.h"
#include "core/interface/call.h"

/* The runtime's own function. If the runtime lacks it, a call returns hipErrorNotSupported. */
#define RUNTIME(name) REAL_FUNCTION(__typeof__(&(name)), hip_find_function, #name)
void *hip_find_function(const char *name);

/* Calls the runtime, unless that could change the last error. It then yields hipErrorNotReady. */
#define ASK(call, name, ...) \
    (hip_may_ask(call) ? hip_asked(RUNTIME(name)(__VA_ARGS__)) : hipErrorNotReady)
bool hip_may_ask(const struct call *call);
/* Clears the error that a call of ours has left, and returns that call's result. */
hipError_t hip_asked(hipError_t result);

/* 502 for ROCm 5.2, and 0 until hip_learn_release has run. */
int hip_release(void);
void hip_learn_release(void);

struct architecture {
    char name[32]; /* such as gfx90a, or empty if the runtime does not say */
};
struct architecture hip_architecture(int device);
/* 0 if the runtime does not say. */
int hip_attribute(int name, int device);

/* HIP has no contexts. Each device counts as one, since a reset destroys all that it holds. */
static inline uintptr_t hip_context(const struct call *call)
{
    return call->device + 1;
}

/*
 * What a result means to the core. It also notes in the call a kernel's fault, or the graph node
 * that a captured call has become.
 */
enum outcome hip_outcome(struct call *call, hipError_t result);
/* The same for the launch of a kernel or a graph. */
enum outcome hip_launch_outcome(struct call *call, hipError_t result);
