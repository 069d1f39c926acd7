/* Hooks that begin and end the capture of a stream into a graph. */
#include "backends/cuda/hooks.h"
#include "backends/cuda/streams.h"

static CUresult began(CUresult result, CUgraph supplied)
{
    if (result == CUDA_SUCCESS)
        capture_began((uintptr_t)supplied);
    else
        capture_ended(0);
    return result;
}

CUDA_TWINS(cuStreamBeginCapture, _ptsz, (CUstream, stream))
{
    capture_beginning();
    return began(FORWARD(stream), NULL);
}

CUDA_TWINS(cuStreamBeginCapture_v2, _ptsz, (CUstream, stream), (CUstreamCaptureMode, mode))
{
    capture_beginning();
    return began(FORWARD(stream, mode), NULL);
}

#if CUDA_VERSION < 12030
typedef void CUgraphEdgeData;
#endif
CUDA_TWINS(cuStreamBeginCaptureToGraph, _ptsz, (CUstream, stream), (CUgraph, graph),
           (const CUgraphNode *, dependencies), (const CUgraphEdgeData *, edges), (size_t, count),
           (CUstreamCaptureMode, mode))
{
    capture_beginning();
    return began(FORWARD(stream, graph, dependencies, edges, count, mode), graph);
}

CUDA_TWINS(cuStreamEndCapture, _ptsz, (CUstream, stream), (CUgraph *, graph))
{
    cuda_use_stream(call, stream);
    bool was_capturing = call->captured;
    CUresult result = FORWARD(stream, graph);
    cuda_use_stream(call, stream);
    /* Some failures end the capture and others leave it open, so the stream's state decides. */
    bool has_ended = result == CUDA_SUCCESS || (was_capturing && !call->captured);
    uintptr_t captured = graph ? IF_DONE(*graph) : 0;
    return has_ended && capture_ended(captured) ? CREATED(result, RESOURCE_GRAPH, captured)
                                                : result;
}
