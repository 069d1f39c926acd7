/* Knows which stream a call means, and whether that stream is being captured. */
#include "backends/cuda/driver.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"

#include <stdatomic.h>

/* While there are none, no call needs to ask the driver. */
static PER_PROCESS atomic_int open_captures;

static CUstream explicit_stream(const struct call *call, CUstream stream)
{
    return stream ? stream : call->per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

bool cuda_has_open_capture(void)
{
    return open_captures > 0;
}

HOT void cuda_use_stream(struct call *call, CUstream stream)
{
    stream = explicit_stream(call, stream);
    call->stream = (uintptr_t)stream;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (open_captures > 0 && stream != CU_STREAM_LEGACY)
        DRIVER(cuStreamIsCapturing)(stream, &status);
    call->captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* Graphs that callers are capturing into. The end of such a capture creates nothing. */
static PER_PROCESS struct table supplied_graphs;
struct supplied_graph {
    struct entry entry;
    CUgraph graph;
};

static bool was_supplied(CUgraph graph)
{
    core_lock();
    struct supplied_graph *supplied = table_find(&supplied_graphs, &graph, sizeof(CUgraph));
    if (supplied)
        table_remove(&supplied_graphs, supplied, sizeof *supplied);
    core_unlock();
    return supplied;
}

static CUresult began(CUresult result)
{
    open_captures += result == CUDA_SUCCESS;
    return result;
}

CUDA_TWINS(cuStreamBeginCapture, _ptsz, (CUstream, stream))
{
    return began(FORWARD(stream));
}

CUDA_TWINS(cuStreamBeginCapture_v2, _ptsz, (CUstream, stream), (CUstreamCaptureMode, mode))
{
    return began(FORWARD(stream, mode));
}

#if CUDA_VERSION < 12030
typedef void CUgraphEdgeData;
#endif
CUDA_TWINS(cuStreamBeginCaptureToGraph, _ptsz, (CUstream, stream), (CUgraph, graph),
           (const CUgraphNode *, dependencies), (const CUgraphEdgeData *, edges), (size_t, count),
           (CUstreamCaptureMode, mode))
{
    CUresult result = FORWARD(stream, graph, dependencies, edges, count, mode);
    core_lock();
    if (result == CUDA_SUCCESS)
        table_obtain(&supplied_graphs, &graph, sizeof(CUgraph), sizeof(struct supplied_graph));
    core_unlock();
    return began(result);
}

CUDA_TWINS(cuStreamEndCapture, _ptsz, (CUstream, stream), (CUgraph *, graph))
{
    cuda_use_stream(call, stream);
    bool was_capturing = call->captured;
    CUresult result = FORWARD(stream, graph);
    cuda_use_stream(call, stream);
    open_captures -= was_capturing && !call->captured;
    if (result != CUDA_SUCCESS || !graph || !*graph || was_supplied(*graph))
        return result;
    return cuda_created(call, result, RESOURCE_GRAPH, (uintptr_t)*graph);
}
