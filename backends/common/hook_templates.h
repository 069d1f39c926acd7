/*
 * Whole hooks, for the families of functions that are alike in CUDA and HIP. A template refers to
 * parameters by the names that its comment gives.
 *
 * Besides what forward.h needs, a back end's hooks.h defines:
 *   API_HOOK(name, ...)          begins a hook
 *   API_STREAM_HOOK(name, ...)   the same, with its twin for per-thread default streams
 *   API_NON_BLOCKING             the flag of a stream that does not wait for the legacy stream
 *   OWNING_CONTEXT               the context whose end destroys what the call creates
 *   USE_STREAM(stream)           notes the call's stream, and whether it is being captured
 */
#pragma once

#include "backends/common/forward.h"
#include "core/events/events.h"
#include "shim/hooks/hook.h"

/* Reports a new resource that has no properties, and yields the result. */
#define CREATED(result, resource_kind, new_handle)                                             \
    (resource_created(                                                                         \
         call,                                                                                 \
         &(struct creation){.kind = (resource_kind),                                           \
                            .handle.value = (new_handle),                                      \
                            .context = ends_with_context(resource_kind) ? OWNING_CONTEXT : 0}, \
         OUTCOME(result)),                                                                     \
     (result))

static inline bool ends_with_context(enum allocation_kind kind)
{
    return kind == RESOURCE_STREAM || kind == RESOURCE_EVENT;
}

/* The function stores a new resource in `*handle`. */
#define CREATE_HOOK(name, kind, ...)                          \
    API_HOOK(name, __VA_ARGS__)                               \
    {                                                         \
        __auto_type result = FORWARD(ARGUMENTS(__VA_ARGS__)); \
        return CREATED(result, kind, IF_DONE(*handle));       \
    }

/* The function stores a new stream with these `flags` in `*handle`. */
#define CREATE_STREAM_HOOK(name, ...)                                             \
    API_HOOK(name, __VA_ARGS__)                                                   \
    {                                                                             \
        __auto_type result = FORWARD(ARGUMENTS(__VA_ARGS__));                     \
        struct creation creation = {.kind = RESOURCE_STREAM,                      \
                                    .handle.value = IF_DONE(*handle),             \
                                    .context = OWNING_CONTEXT,                    \
                                    .is_non_blocking = flags & API_NON_BLOCKING}; \
        resource_created(call, &creation, OUTCOME(result));                       \
        return result;                                                            \
    }

#define DESTROY_HOOK(name, type)                                                     \
    API_HOOK(name, (type, handle))                                                   \
    {                                                                                \
        return FORWARD_DESTROY((struct handle){.value = (uintptr_t)handle}, handle); \
    }

/* For a graph whose steps the core holds. */
#define DESTROY_GRAPH_HOOK(name, type)                                               \
    API_HOOK(name, (type, handle))                                                   \
    {                                                                                \
        graph_ended((uintptr_t)handle);                                              \
        return FORWARD_DESTROY((struct handle){.value = (uintptr_t)handle}, handle); \
    }

/* The function lets another process or device reach the block at `address`. */
#define EXPORT_HOOK(name, ...)                  \
    API_HOOK(name, __VA_ARGS__)                 \
    {                                           \
        memory_exported((uintptr_t)address);    \
        return FORWARD(ARGUMENTS(__VA_ARGS__)); \
    }

/* The body of a hook on a copy or a memset. `description` yields its struct copy. */
#define COPY_BODY(queue, asynchronous, description, ...)    \
    {                                                       \
        struct copy copy = description;                     \
        copy.is_async = asynchronous;                       \
        USE_STREAM(queue);                                  \
        return FORWARD_COPY(&copy, ARGUMENTS(__VA_ARGS__)); \
    }

/*
 * One side, src or dst, of a driver-style description of a copy. All of these have fields of the
 * same names. The file that uses the macro defines typed_side.
 */
#define DRIVER_SIDE(d, end, z, rows)                                                         \
    side_shifted(                                                                            \
        typed_side((d)->end##MemoryType, (d)->end##Host, (d)->end##Device, (d)->end##Array), \
        (d)->end##XInBytes, (d)->end##Y, z, (d)->end##Pitch, rows)
#define DRIVER_COPY_2D(d)                             \
    ((struct copy){.to = DRIVER_SIDE(d, dst, 0, 0),   \
                   .from = DRIVER_SIDE(d, src, 0, 0), \
                   .extent = {(d)->WidthInBytes, (d)->Height, 1}})
#define DRIVER_COPY_3D(d)                                                  \
    ((struct copy){.to = DRIVER_SIDE(d, dst, (d)->dstZ, (d)->dstHeight),   \
                   .from = DRIVER_SIDE(d, src, (d)->srcZ, (d)->srcHeight), \
                   .extent = {(d)->WidthInBytes, (d)->Height, (d)->Depth}})

/* The function puts something into `stream` that orders work. Its effect is one of those below. */
#define ORDERING_HOOK(name, effect, ...)                                   \
    API_STREAM_HOOK(name, __VA_ARGS__)                                     \
    {                                                                      \
        return AROUND(USE_STREAM(stream), effect, ARGUMENTS(__VA_ARGS__)); \
    }
/* The same for a signal, which may reach the host even before the call returns. */
#define SIGNALLING_HOOK(name, effect, ...) WRITING_HOOK(name, (void)0, effect, __VA_ARGS__)
/* The same for a signal that is written to memory. `before` says where, with stream_will_write. */
#define WRITING_HOOK(name, before, effect, ...)                \
    API_STREAM_HOOK(name, __VA_ARGS__)                         \
    {                                                          \
        stream_will_signal_host();                             \
        USE_STREAM(stream);                                    \
        return AROUND(before, effect, ARGUMENTS(__VA_ARGS__)); \
    }
#define RECORDS(event) event_recorded(call, (uintptr_t)(event), OUTCOME(result))
/* An event of 0 stands for something that we cannot follow, and so does an address of 0. */
#define AWAITS(event) event_awaited(call, (uintptr_t)(event), OUTCOME(result))
#define SIGNALS stream_signals_host(call, OUTCOME(result))
#define WRITES(address) (SIGNALS, memory_written_unseen((uintptr_t)(address)))
