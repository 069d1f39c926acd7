/* Each context gets a check_state on its device, and pins the memory of a channel to the core. */
#include "backends/cuda/deep/contexts.h"

#include "backends/cuda/context_table.h"
#include "backends/cuda/own_work.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

#include <stdlib.h>

static PER_PROCESS struct deep_context *contexts;

static bool make_state(struct call *call, struct deep_context *context)
{
    CUstream stream = cuda_own_stream(call);
    if (!stream || DRIVER(cuMemAlloc_v2)(&context->state, sizeof(struct check_state)))
        return false;
    if (!DRIVER(cuMemsetD8Async)(context->state, 0, sizeof(struct check_state), stream) &&
        !DRIVER(cuStreamSynchronize)(stream))
        return true;
    DRIVER(cuMemFree_v2)(context->state);
    return false;
}

static bool open_channel(struct call *call, struct deep_context *context)
{
    struct range memory;
    if (!(context->channel = channel_opened(call, &memory)))
        return false;
    context->memory = (void *)memory.start;
    if (!DRIVER(cuMemHostRegister_v2)(context->memory, memory.size, CU_MEMHOSTREGISTER_DEVICEMAP)) {
        if (!DRIVER(cuMemHostGetDevicePointer_v2)(&context->log, context->memory, 0) &&
            make_state(call, context)) {
            channel_mapped(context->channel, context->log);
            return true;
        }
        DRIVER(cuMemHostUnregister)(context->memory);
    }
    channel_closed(context->channel);
    return false;
}

struct deep_context *deep_context_current(struct call *call)
{
    uintptr_t current = cuda_owning_context();
    struct deep_context *context = contexts;
    while (context && context->context != current)
        context = context->next;
    if (context || !current || !(context = calloc(1, sizeof *context)))
        return context;
    CUDA_WORK_IN(current);
    if (!open_channel(call, context)) {
        free(context);
        return NULL;
    }
    int device = cuda_current_device();
    context->context = current;
    context->architecture =
        10 * cuda_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) +
        cuda_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    context->most_shared_bytes =
        cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
    context->most_warps =
        cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, device) / WARP_SIZE;
    context->next = contexts;
    return contexts = context;
}

const struct deep_context *deep_context_of_channel(const struct channel *channel)
{
    const struct deep_context *context = contexts;
    while (context && context->channel != channel)
        context = context->next;
    return context;
}

void deep_context_forget(uintptr_t ended)
{
    struct deep_context **link = &contexts;
    while (*link && (*link)->context != ended)
        link = &(*link)->next;
    struct deep_context *context = *link;
    if (!context)
        return;
    *link = context->next;
    channel_closed(context->channel);
    free(context);
}
