/*
 * The ways in which a hook wraps the real call in the core's events. The back end that includes
 * this defines API_HOOK, the codes API_DONE and API_REFUSED, and OUTCOME(result).
 */
#pragma once

#include "core/events/allocations.h"
#include "core/events/copies.h"
#include "core/events/frees.h"
#include "core/events/launches.h"
#include "core/events/replays.h"
#include "core/events/resources.h"
#include "core/events/streams.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/resources.h"
#include "core/strict/policy.h"
#include "shim/hooks/hook.h"
#include "shim/loader/unknown_calls.h"

/* What an out-parameter holds is defined only after success. */
#define IF_DONE(value) (result == API_DONE ? (uintptr_t)(value) : 0)

#define AROUND(before, after, ...)                 \
    __extension__({                                \
        before;                                    \
        __auto_type result = FORWARD(__VA_ARGS__); \
        after;                                     \
        result;                                    \
    })

#define FORWARD_COPY(copy, ...) \
    AROUND(copy_begin(call, copy), copy_end(call, copy, OUTCOME(result)), __VA_ARGS__)

#define FORWARD_LAUNCH(launch, ...) \
    AROUND(launch_begin(call, launch), launch_end(call, launch, OUTCOME(result)), __VA_ARGS__)

#define FORWARD_REPLAY(graph, ...)                                                          \
    AROUND(graph_replay_begin(call, graph), graph_replay_end(call, graph, OUTCOME(result)), \
           __VA_ARGS__)

/* `out` and `size` are the call's own parameters, which strict mode changes. */
#define FORWARD_ALLOCATION(allocation, out, size_parameter, ...)               \
    __extension__({                                                            \
        __typeof__(real(__VA_ARGS__)) result = API_DONE;                       \
        allocation_begin(call, allocation);                                    \
        if (out)                                                               \
            size_parameter = strict_plan(call, allocation);                    \
        for (int tries = 0; !(allocation)->guard; tries++) {                   \
            result = FORWARD(__VA_ARGS__);                                     \
            (allocation)->address = out ? IF_DONE(*(out)) : 0;                 \
            if (tries || !strict_gives_way(call, allocation, OUTCOME(result))) \
                break;                                                         \
            size_parameter = (allocation)->size;                               \
        }                                                                      \
        allocation_made(call, allocation, OUTCOME(result));                    \
        if (out && (allocation)->total && result == API_DONE)                  \
            *(out) = (__typeof__(*(out)))(allocation)->address;                \
        result;                                                                \
    })

/* A free that strict mode takes over fails as the real one would, after a fault too. */
#define FORWARD_RELEASE(pointer, kinds, ...)                                         \
    __extension__({                                                                  \
        struct release release = {(uintptr_t)(pointer), .accepts = (kinds)};         \
        release_begin(call, &release);                                               \
        (pointer) = (__typeof__(pointer))release.for_runtime;                        \
        __typeof__(real(__VA_ARGS__)) result = release.is_refused ? API_REFUSED      \
                                               : call->fault      ? call->own_result \
                                                                  : API_DONE;             \
        if (!release.is_taken_over)                                                  \
            result = FORWARD(__VA_ARGS__);                                           \
        release_end(call, &release, OUTCOME(result));                                \
        result;                                                                      \
    })

#define FORWARD_WAIT(wait, ...) \
    AROUND(wait_begin(wait), wait_end(call, wait, OUTCOME(result)), __VA_ARGS__)

#define FORWARD_DESTROY(handle, ...)                                \
    AROUND(struct resource *resource = resource_destroying(handle), \
           resource_destroyed(resource, OUTCOME(result)), __VA_ARGS__)

#define DESTROY_HOOK(name, type)                                                     \
    API_HOOK(name, (type, handle))                                                   \
    {                                                                                \
        return FORWARD_DESTROY((struct handle){.value = (uintptr_t)handle}, handle); \
    }

/* For a function whose first parameter is (type *, handle). The back end defines CREATED. */
#define CREATE_HOOK(name, kind, ...)                          \
    API_HOOK(name, __VA_ARGS__)                               \
    {                                                         \
        __auto_type result = FORWARD(ARGUMENTS(__VA_ARGS__)); \
        return CREATED(result, kind, IF_DONE(*handle));       \
    }

/* A batch's attributes, the same in CUDA and HIP. Each serves the copies from its start on. */
struct batch_attributes {
    int source_order, hints[4];
    unsigned flags;
};

static inline int batch_source_order(const void *attributes, const size_t *starts, size_t count,
                                     size_t member)
{
    size_t which = 0;
    while (starts && which + 1 < count && starts[which + 1] <= member)
        which++;
    return attributes && count ? ((const struct batch_attributes *)attributes)[which].source_order
                               : 0;
}

/* Checked after the call, since a batch of any length leaves no room to keep what was found. */
static inline void batch_member(struct call *call, struct copy copy, int source_order,
                                enum outcome outcome)
{
    enum { DURING_THE_CALL = 2 }; /* in CUDA and in HIP */
    copy.reads_later = source_order && source_order != DURING_THE_CALL;
    copy.is_async = copy.is_deferred = true;
    copy_begin(call, &copy);
    copy_end(call, &copy, outcome);
}

/* The launch that an `extra` list describes: names and values in turn, the same in CUDA and HIP. */
static inline void launch_read_extra(struct launch *launch, void *const *extra)
{
    enum { BUFFER_POINTER = 1, BUFFER_SIZE = 2 };
    for (; extra && ((uintptr_t)*extra == BUFFER_POINTER || (uintptr_t)*extra == BUFFER_SIZE);
         extra += 2) {
        if ((uintptr_t)*extra == BUFFER_POINTER)
            launch->packed = extra[1];
        else if (extra[1])
            launch->packed_size = *(const size_t *)extra[1];
    }
}

/* For the answer of a runtime's own resolver. Says whether the runtime exports the function. */
static inline bool resolved_function_watch(const char *name, void **function)
{
    bool is_exported = hook_substitute_resolved(function);
    if (unknown_call_matters(name))
        *function = unknown_call_wrap(name, *function);
    return is_exported;
}
