/*
 * The ways in which a hook wraps the real call in the core's events. The back end that includes
 * this defines API_HOOK, the code of success as API_DONE, and OUTCOME(result).
 */
#pragma once

#include "core/allocations.h"
#include "core/copies.h"
#include "core/frees.h"
#include "core/graphs.h"
#include "core/launches.h"
#include "core/resources.h"
#include "shim/hook.h"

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

#define FORWARD_RELEASE(pointer, makes, ...)                                                \
    __extension__({                                                                         \
        struct release release = {(uintptr_t)(pointer), .accepts = (makes)};                \
        AROUND(release_begin(call, &release), release_end(call, &release, OUTCOME(result)), \
               __VA_ARGS__);                                                                \
    })

#define FORWARD_DESTROY(handle, ...)                                \
    AROUND(struct resource *resource = resource_destroying(handle), \
           resource_destroyed(resource, OUTCOME(result)), __VA_ARGS__)

#define DESTROY_HOOK(name, type)                                                     \
    API_HOOK(name, (type, handle))                                                   \
    {                                                                                \
        return FORWARD_DESTROY((struct handle){.value = (uintptr_t)handle}, handle); \
    }

/* For a function whose first parameter is (type *, handle). The back end defines CREATED. */
#define CREATE_HOOK(name, make, ...)                          \
    API_HOOK(name, __VA_ARGS__)                               \
    {                                                         \
        __auto_type result = FORWARD(ARGUMENTS(__VA_ARGS__)); \
        return CREATED(result, make, IF_DONE(*handle));       \
    }

/* Checked after the call, since a batch of any length leaves no room to keep what was found. */
static inline void batch_member(struct call *call, struct copy copy, enum outcome outcome)
{
    copy.is_async = true;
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
