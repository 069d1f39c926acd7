/* Knows which stream a call means, and which graph that stream is being captured into. */
#include "backends/hip/runtime.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/graphs.h"
#include "core/model/resources.h"

#include <stdatomic.h>

/* While there are none, no call needs to ask the runtime. */
static PER_PROCESS atomic_int open_captures;

bool hip_has_open_capture(void)
{
    return open_captures > 0;
}

void hip_use_stream(struct call *call, hipStream_t stream)
{
    call->stream = stream             ? (uintptr_t)stream
                   : call->per_thread ? STREAM_PER_THREAD
                                      : STREAM_LEGACY;
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    hipGraph_t graph = NULL;
    unsigned long long id = 0;
    if (open_captures > 0 && call->stream != STREAM_LEGACY)
        ASK(call, hipStreamGetCaptureInfo_v2, (hipStream_t)call->stream, &status, &id, &graph, NULL,
            NULL);
    call->captured = status != hipStreamCaptureStatusNone;
    call->graph = call->captured ? (uintptr_t)graph : 0;
}

/* What the stream's next work would depend on is the node that the call has just made. */
void hip_note_captured_node(struct call *call)
{
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    hipGraph_t graph = NULL;
    unsigned long long id = 0;
    const hipGraphNode_t *last = NULL;
    size_t count = 0;
    if (call->graph && call->stream &&
        ASK(call, hipStreamGetCaptureInfo_v2, (hipStream_t)call->stream, &status, &id, &graph,
            &last, &count) == hipSuccess &&
        count)
        call->node = (uintptr_t)last[count - 1];
}

static hipError_t began(struct call *call, hipError_t result, hipStream_t stream, bool new_graph)
{
    if (result != hipSuccess)
        return result;
    open_captures++;
    hip_use_stream(call, stream);
    if (new_graph) /* one that a failed capture left may have had this address */
        graph_forget(call->graph);
    return result;
}

HIP_TWINS(hipStreamBeginCapture, (hipStream_t, stream), (hipStreamCaptureMode, mode))
{
    return began(call, FORWARD(stream, mode), stream, true);
}

HIP_HOOK(hipStreamBeginCaptureToGraph, (hipStream_t, stream), (hipGraph_t, graph),
         (const hipGraphNode_t *, dependencies), (const void *, edges), (size_t, count),
         (hipStreamCaptureMode, mode))
{
    return began(call, FORWARD(stream, graph, dependencies, edges, count, mode), stream, false);
}

HIP_TWINS(hipStreamEndCapture, (hipStream_t, stream), (hipGraph_t *, graph))
{
    hipError_t result = FORWARD(stream, graph);
    /* A capture that was spoiled, or left a stream behind, ends with an error. */
    if (result == hipSuccess || result == hipErrorStreamCaptureInvalidated ||
        result == hipErrorStreamCaptureUnjoined)
        open_captures -= open_captures > 0;
    if (result != hipSuccess || !graph || !*graph)
        return result;
    core_lock();
    bool was_supplied = resources_find((struct handle){.value = (uintptr_t)*graph});
    core_unlock();
    return was_supplied ? result : CREATED(result, RESOURCE_GRAPH, (uintptr_t)*graph);
}
