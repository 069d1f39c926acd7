/* Hooks that begin and end the capture of a stream into a graph. */
#include "backends/hip/hooks.h"
#include "backends/hip/streams.h"

static hipError_t began(struct call *call, hipError_t result, hipStream_t stream,
                        hipGraph_t supplied)
{
    if (result != hipSuccess) {
        capture_ended(0);
        return result;
    }
    capture_began((uintptr_t)supplied);
    hip_use_stream(call, stream);
    if (!supplied) /* the graph of a failed capture may have had the same address */
        graph_ended(call->graph);
    return result;
}

HIP_TWINS(hipStreamBeginCapture, (hipStream_t, stream), (hipStreamCaptureMode, mode))
{
    capture_beginning();
    return began(call, FORWARD(stream, mode), stream, NULL);
}

HIP_HOOK(hipStreamBeginCaptureToGraph, (hipStream_t, stream), (hipGraph_t, graph),
         (const hipGraphNode_t *, dependencies), (const void *, edges), (size_t, count),
         (hipStreamCaptureMode, mode))
{
    capture_beginning();
    return began(call, FORWARD(stream, graph, dependencies, edges, count, mode), stream, graph);
}

HIP_TWINS(hipStreamEndCapture, (hipStream_t, stream), (hipGraph_t *, graph))
{
    hip_use_stream(call, stream);
    hipError_t result = FORWARD(stream, graph);
    /* These two codes tell of a capture even where the runtime could not be asked beforehand. */
    bool was_capturing = call->captured || result == hipErrorStreamCaptureInvalidated ||
                         result == hipErrorStreamCaptureUnjoined;
    if (result != hipSuccess) {
        if (was_capturing)
            hip_capture_failed_to_end(call);
        return result;
    }
    call->captured = false;
    call->graph = 0;
    uintptr_t captured = graph ? (uintptr_t)*graph : 0;
    return capture_ended(captured) ? CREATED(result, RESOURCE_GRAPH, captured) : result;
}
