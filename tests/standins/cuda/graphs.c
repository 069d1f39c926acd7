/* The stand-in's stream capture and graphs. */
#include "tests/standins/cuda/standin.h"

enum { MOST_NODES = 32 };

struct CUgraph_st {
    size_t count;
    struct CUgraphNode_st nodes[MOST_NODES];
};

/* One capture at a time. */
static CUstream captured_stream;
static CUgraph captured_graph;
static bool is_spoiled;

bool is_capturing(CUstream stream)
{
    return captured_graph && (stream ? stream : CU_STREAM_PER_THREAD) == captured_stream;
}

static CUresult run(const struct CUgraphNode_st *work)
{
    if (fault)
        return work->type == CU_GRAPH_NODE_TYPE_KERNEL ? CUDA_SUCCESS : fault;
    switch (work->disabled ? CU_GRAPH_NODE_TYPE_EMPTY : work->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        run_kernel(&work->kernel);
        return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        return run_copy(&work->copy, false);
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return run_fill(&work->fill, false);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        memory_add(KIND_POOLED, work->allocation.dptr, work->allocation.bytesize);
        return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        return cuMemFree_v2(work->allocation.dptr);
    case CU_GRAPH_NODE_TYPE_GRAPH:
        return cuGraphLaunch((CUgraphExec)work->child, NULL);
    default:
        return CUDA_SUCCESS;
    }
}

static CUgraphNode add(CUgraph graph, struct CUgraphNode_st work, const CUgraphNode *after,
                       size_t count)
{
    CUgraphNode node = &graph->nodes[graph->count++];
    *node = work;
    for (; node->edge_count < count; node->edge_count++)
        node->edges[node->edge_count] = after[node->edge_count] - node;
    node->original = node;
    return node;
}

CUresult submit(CUstream stream, struct CUgraphNode_st work)
{
    if (!is_capturing(stream))
        return run(&work);
    size_t count = captured_graph->count;
    add(captured_graph, work, &(CUgraphNode){&captured_graph->nodes[count ? count - 1 : 0]},
        count > 0);
    return CUDA_SUCCESS;
}

/* Waiting for the device would wait for the capture, and so spoils it. */
FUNCTION(cuCtxSynchronize)
{
    is_spoiled = captured_graph;
    return captured_graph ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : fault;
}

FUNCTION(cuGraphCreate, (CUgraph *, graph), (unsigned, flags))
{
    *graph = calloc(1, sizeof **graph);
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphDestroy, (CUgraph, graph))
{
    free(graph);
    return CUDA_SUCCESS;
}

TWINS(cuStreamBeginCapture_v2, _ptsz, (CUstream, stream), (CUstreamCaptureMode, mode))
{
    captured_stream = stream ? stream : CU_STREAM_PER_THREAD;
    return cuGraphCreate(&captured_graph, 0);
}

TWINS(cuStreamEndCapture, _ptsz, (CUstream, stream), (CUgraph *, graph))
{
    *graph = captured_graph;
    captured_graph = NULL;
    return is_spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

FUNCTION(cuStreamIsCapturing, (CUstream, stream), (CUstreamCaptureStatus *, status))
{
    *status =
        is_capturing(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

#define NEW_NODE \
    (CUgraphNode *, node), (CUgraph, graph), (const CUgraphNode *, after), (size_t, count)

FUNCTION(cuGraphAddMemcpyNode, NEW_NODE, (const CUDA_MEMCPY3D *, copy), (CUcontext, context))
{
    CUresult result = run_copy(copy, true);
    if (result == CUDA_SUCCESS)
        *node = add(graph, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEMCPY, .copy = *copy}, after,
                    count);
    return result;
}

/* The child must outlive its parent here. */
FUNCTION(cuGraphAddChildGraphNode, NEW_NODE, (CUgraph, child))
{
    *node =
        add(graph, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_GRAPH, .child = child}, after, count);
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphAddEventRecordNode, NEW_NODE, (CUevent, event))
{
    *node = add(graph, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_EVENT_RECORD}, after, count);
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12030
/* It keeps nothing but the type. */
FUNCTION(cuGraphAddNode_v2, (CUgraphNode *, node), (CUgraph, graph), (const CUgraphNode *, after),
         (const CUgraphEdgeData *, edges), (size_t, count), (CUgraphNodeParams *, parameters))
{
    *node = add(graph, (struct CUgraphNode_st){parameters->type}, after, count);
    return CUDA_SUCCESS;
}
#endif

FUNCTION(cuGraphNodeGetDependencies, (CUgraphNode, node), (CUgraphNode *, after), (size_t *, count))
{
    *count = node->edge_count;
    for (size_t i = 0; after && i < node->edge_count; i++)
        after[i] = node + node->edges[i];
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphGetNodes, (CUgraph, graph), (CUgraphNode *, nodes), (size_t *, count))
{
    *count = graph->count;
    for (size_t i = 0; nodes && i < graph->count; i++)
        nodes[i] = &graph->nodes[i];
    return CUDA_SUCCESS;
}

#define GETTER(name, type, member)                       \
    FUNCTION(name, (CUgraphNode, node), (type *, value)) \
    {                                                    \
        *value = node->member;                           \
        return CUDA_SUCCESS;                             \
    }

GETTER(cuGraphNodeGetType, CUgraphNodeType, type)
GETTER(cuGraphMemcpyNodeGetParams, CUDA_MEMCPY3D, copy)
GETTER(cuGraphMemsetNodeGetParams, CUDA_MEMSET_NODE_PARAMS, fill)
GETTER(cuGraphMemAllocNodeGetParams, CUDA_MEM_ALLOC_NODE_PARAMS, allocation)
GETTER(cuGraphMemFreeNodeGetParams, CUdeviceptr, allocation.dptr)
GETTER(cuGraphChildGraphNodeGetGraph, CUgraph, child)

FUNCTION(cuGraphKernelNodeGetParams_v2, (CUgraphNode, node), (CUDA_KERNEL_NODE_PARAMS_v2 *, value))
{
    static _Thread_local void *arguments[MOST_ARGUMENTS];
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        arguments[i] = &node->kernel.arguments[i];
    *value = (CUDA_KERNEL_NODE_PARAMS_v2){.func = node->kernel.function, .kernelParams = arguments};
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphInstantiateWithFlags, (CUgraphExec *, executable), (CUgraph, graph),
         (unsigned long long, flags))
{
    *executable = memcpy(malloc(sizeof *graph), graph, sizeof *graph);
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphExecDestroy, (CUgraphExec, executable))
{
    return cuGraphDestroy((CUgraph)executable);
}

static void pair(CUgraphNode node, const struct CUgraphNode_st *donor)
{
    struct CUgraphNode_st old = *node;
    *node = *donor;
    node->original = old.original;
    memcpy(node->edges, old.edges, sizeof old.edges);
    for (size_t i = 0; i < old.edge_count; i++)
        pair(node + old.edges[i], donor + donor->edges[i]);
}

/* The last node of each graph must be its only exit. */
FUNCTION(cuGraphExecUpdate_v2, (CUgraphExec, executable), (CUgraph, graph),
         (CUgraphExecUpdateResultInfo *, verdict))
{
    pair(&((CUgraph)executable)->nodes[graph->count - 1], &graph->nodes[graph->count - 1]);
    return CUDA_SUCCESS;
}

static CUgraphNode counterpart(CUgraphExec executable, CUgraphNode original)
{
    CUgraphNode node = ((CUgraph)executable)->nodes;
    while (node->original != original)
        node++;
    return node;
}

FUNCTION(cuGraphExecMemcpyNodeSetParams, (CUgraphExec, executable), (CUgraphNode, node),
         (const CUDA_MEMCPY3D *, copy), (CUcontext, context))
{
    counterpart(executable, node)->copy = *copy;
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphNodeSetEnabled, (CUgraphExec, executable), (CUgraphNode, node), (unsigned, enabled))
{
    counterpart(executable, node)->disabled = !enabled;
    return CUDA_SUCCESS;
}

/* A replay succeeds whatever its nodes touch. */
TWINS(cuGraphLaunch, _ptsz, (CUgraphExec, executable), (CUstream, stream))
{
    CUgraph graph = (CUgraph)executable;
    for (size_t i = 0; i < graph->count; i++)
        run(&graph->nodes[i]);
    return CUDA_SUCCESS;
}
