/*
 * Forwards a call to the runtime between the two events of its operation. Each macro yields the
 * runtime's result. A back end's hooks.h defines what they need of its API:
 *   API_DONE, API_REFUSED    the codes of success and of an invalid argument
 *   OUTCOME(result)          what a code means to the core
 *   LAUNCH_OUTCOME(result)   the same for the launch of a kernel or a graph
 */
#pragma once

#include "core/events/events.h"
#include "shim/hooks/hook.h"

/* What an out-parameter holds is defined only after success. */
#define IF_DONE(value) (result == API_DONE ? (uintptr_t)(value) : 0)

/* `after` can read `result`, and whatever `before` has declared. */
#define AROUND(before, after, ...)                 \
    __extension__({                                \
        before;                                    \
        __auto_type result = FORWARD(__VA_ARGS__); \
        after;                                     \
        result;                                    \
    })

#define FORWARD_COPY(copy, ...) \
    AROUND(copy_begin(call, copy), copy_end(call, copy, OUTCOME(result)), __VA_ARGS__)

#define FORWARD_LAUNCH(launch, ...)                                                      \
    AROUND(launch_begin(call, launch), launch_end(call, launch, LAUNCH_OUTCOME(result)), \
           __VA_ARGS__)

#define FORWARD_REPLAY(graph, ...)                                                                 \
    AROUND(graph_replay_begin(call, graph), graph_replay_end(call, graph, LAUNCH_OUTCOME(result)), \
           __VA_ARGS__)

/* `out` and `size_parameter` are the hook's own parameters. The core may change both. */
#define FORWARD_ALLOCATION(allocation, out, size_parameter, ...)                                  \
    __extension__({                                                                               \
        __typeof__(real(__VA_ARGS__)) result = API_DONE;                                          \
        enum outcome outcome = OUTCOME_DONE;                                                      \
        allocation_begin(call, allocation);                                                       \
        while (                                                                                   \
            allocation_next_attempt(call, allocation, outcome, out ? &(size_parameter) : NULL)) { \
            result = FORWARD(__VA_ARGS__);                                                        \
            outcome = OUTCOME(result);                                                            \
            (allocation)->address = out ? IF_DONE(*(out)) : 0;                                    \
        }                                                                                         \
        allocation_made(call, allocation, outcome);                                               \
        if (out && (allocation)->total && result == API_DONE)                                     \
            *(out) = (__typeof__(*(out)))(allocation)->address;                                   \
        result;                                                                                   \
    })

/* A free that the core takes over fails as the real one would, also after a kernel's fault. */
#define FORWARD_RELEASE(pointer, kinds, ...)                                            \
    __extension__({                                                                     \
        struct release release = {.address = (uintptr_t)(pointer), .accepts = (kinds)}; \
        release_begin(call, &release);                                                  \
        (pointer) = (__typeof__(pointer))release.for_runtime;                           \
        __typeof__(real(__VA_ARGS__)) result = release.is_refused ? API_REFUSED         \
                                               : call->fault      ? call->own_result    \
                                                                  : API_DONE;                \
        if (!release.is_taken_over)                                                     \
            result = FORWARD(__VA_ARGS__);                                              \
        release_end(call, &release, OUTCOME(result));                                   \
        result;                                                                         \
    })

#define FORWARD_WAIT(wait, ...) \
    AROUND(wait_begin(wait), wait_end(call, wait, OUTCOME(result)), __VA_ARGS__)

#define FORWARD_DESTROY(handle, ...)                                \
    AROUND(struct resource *resource = resource_destroying(handle), \
           resource_destroyed(resource, OUTCOME(result)), __VA_ARGS__)
