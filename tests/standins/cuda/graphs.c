/* The stand-in's stream capture and graphs. */
#include "tests/standins/cuda/standin.h"

/* One capture at a time. */
static CUstream captured_stream;
static CUgraph captured_graph;
static bool is_spoiled;

bool is_capturing(CUstream stream)
{
    return captured_graph && (stream ? stream : CU_STREAM_PER_THREAD) == captured_stream;
}

CUresult node_run(const struct CUgraphNode_st *work)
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
    if (graph->count == MOST_NODES || count > MOST_EDGES) {
        fputs("The graph is too large for the stand-in.\n", stderr);
        abort();
    }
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
        return late_memset_takes(stream, &work) ? CUDA_SUCCESS : node_run(&work);
    size_t count = captured_graph->count;
    add(captured_graph, work, &(CUgraphNode){&captured_graph->nodes[count ? count - 1 : 0]},
        count > 0);
    return CUDA_SUCCESS;
}

/* Waiting for the device would wait for the capture, and so spoils it. */
FUNCTION(cuCtxSynchronize)
{
    late_memset_finish();
    is_spoiled = captured_graph;
    return captured_graph ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : fault;
}

FUNCTION(cuGraphCreate, (CUgraph *, graph), (unsigned, flags))
{
    *graph = calloc(1, sizeof **graph);
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphClone, (CUgraph *, clone), (CUgraph, graph))
{
    *clone = memcpy(malloc(sizeof *graph), graph, sizeof *graph);
    for (size_t i = 0; i < graph->count; i++)
        (*clone)->nodes[i].original = &(*clone)->nodes[i];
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

TWINS(cuStreamBeginCapture, _ptsz, (CUstream, stream))
{
    return cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

#if CUDA_VERSION < 12030
typedef void CUgraphEdgeData;
#endif
/* The captured work comes after the graph's last node. */
TWINS(cuStreamBeginCaptureToGraph, _ptsz, (CUstream, stream), (CUgraph, graph),
      (const CUgraphNode *, after), (const CUgraphEdgeData *, edges), (size_t, count),
      (CUstreamCaptureMode, mode))
{
    captured_stream = stream ? stream : CU_STREAM_PER_THREAD;
    captured_graph = graph;
    return CUDA_SUCCESS;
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

CUresult node_check(const struct CUgraphNode_st *node)
{
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return node->kernel.function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return run_copy(&node->copy, true);
    return node->type == CU_GRAPH_NODE_TYPE_MEMSET ? run_fill(&node->fill, true) : CUDA_SUCCESS;
}

static CUresult add_checked(PARAMETERS(NEW_NODE), struct CUgraphNode_st work)
{
    CUresult result = node_check(&work);
    if (result == CUDA_SUCCESS)
        *node = add(graph, work, after, count);
    return result;
}

#define ADD(...) add_checked(ARGUMENTS(NEW_NODE), (struct CUgraphNode_st){__VA_ARGS__})

FUNCTION(cuGraphAddMemcpyNode, NEW_NODE, (const CUDA_MEMCPY3D *, copy), (CUcontext, context))
{
    return ADD(CU_GRAPH_NODE_TYPE_MEMCPY, .copy = *copy);
}

FUNCTION(cuGraphAddMemsetNode, NEW_NODE, (const CUDA_MEMSET_NODE_PARAMS *, fill),
         (CUcontext, context))
{
    return ADD(CU_GRAPH_NODE_TYPE_MEMSET, .fill = *fill);
}

#define KERNEL_NODE_CALLS(suffix, version, handle)                                             \
    FUNCTION(cuGraphAddKernelNode##suffix, NEW_NODE, (const version *, what))                  \
    {                                                                                          \
        return ADD(CU_GRAPH_NODE_TYPE_KERNEL, .kernel = KERNEL_WORK_OF(what, handle));         \
    }                                                                                          \
    FUNCTION(cuGraphKernelNodeSetParams##suffix, (CUgraphNode, node), (const version *, what)) \
    {                                                                                          \
        struct kernel_work work = KERNEL_WORK_OF(what, handle);                                \
        if (node->type != CU_GRAPH_NODE_TYPE_KERNEL || !work.function)                         \
            return CUDA_ERROR_INVALID_VALUE;                                                   \
        work.launch.is_cooperative = node->kernel.launch.is_cooperative;                       \
        node->kernel = work;                                                                   \
        return CUDA_SUCCESS;                                                                   \
    }

KERNEL_NODE_CALLS(, CUDA_KERNEL_NODE_PARAMS_v1, NULL)
KERNEL_NODE_CALLS(_v2, CUDA_KERNEL_NODE_PARAMS_v2, what->kern)

/* The child must outlive its parent here. */
FUNCTION(cuGraphAddChildGraphNode, NEW_NODE, (CUgraph, child))
{
    return ADD(CU_GRAPH_NODE_TYPE_GRAPH, .child = child);
}

FUNCTION(cuGraphAddEventRecordNode, NEW_NODE, (CUevent, event))
{
    return ADD(CU_GRAPH_NODE_TYPE_EVENT_RECORD);
}

#if CUDA_VERSION >= 12020
/* Of a node that is no kernel, copy, memset or graph, it keeps nothing but the type. */
struct CUgraphNode_st node_of(const CUgraphNodeParams *parameters)
{
    struct CUgraphNode_st node = {parameters->type};
    if (node.type == CU_GRAPH_NODE_TYPE_KERNEL)
        node.kernel = KERNEL_WORK_OF(&parameters->kernel, parameters->kernel.kern);
    else if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY)
        node.copy = parameters->memcpy.copyParams;
    else if (node.type == CU_GRAPH_NODE_TYPE_MEMSET) /* it begins like the older struct */
        memcpy(&node.fill, &parameters->memset, sizeof node.fill);
    else if (node.type == CU_GRAPH_NODE_TYPE_GRAPH)
        node.child = parameters->graph.graph;
    return node;
}

FUNCTION(cuGraphAddNode, NEW_NODE, (CUgraphNodeParams *, parameters))
{
    return add_checked(ARGUMENTS(NEW_NODE), node_of(parameters));
}
#endif

#if CUDA_VERSION >= 12030
FUNCTION(cuGraphAddNode_v2, (CUgraphNode *, node), (CUgraph, graph), (const CUgraphNode *, after),
         (const CUgraphEdgeData *, edges), (size_t, count), (CUgraphNodeParams *, parameters))
{
    return cuGraphAddNode(ARGUMENTS(NEW_NODE), parameters);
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
    static _Thread_local void *made_up[MOST_ARGUMENTS];
    if (node->type != CU_GRAPH_NODE_TYPE_KERNEL)
        return CUDA_ERROR_INVALID_VALUE;
    struct kernel_work *work = &node->kernel;
    const unsigned *grid = work->launch.grid, *block = work->launch.block;
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        made_up[i] = &work->arguments[i];
    *value = (CUDA_KERNEL_NODE_PARAMS_v2){work->function,
                                          grid[0],
                                          grid[1],
                                          grid[2],
                                          block[0],
                                          block[1],
                                          block[2],
                                          work->launch.shared_bytes,
                                          .kernelParams =
                                              work->function->code ? work->pointers : made_up,
                                          .kern = work->kernel};
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphKernelNodeGetParams, (CUgraphNode, node), (CUDA_KERNEL_NODE_PARAMS_v1 *, value))
{
    CUDA_KERNEL_NODE_PARAMS_v2 longer = {0};
    CUresult result = cuGraphKernelNodeGetParams_v2(node, &longer);
    memcpy(value, &longer, sizeof *value);
    return result;
}

/* A replay succeeds whatever its nodes touch. */
TWINS(cuGraphLaunch, _ptsz, (CUgraphExec, executable), (CUstream, stream))
{
    CUgraph graph = (CUgraph)executable;
    for (size_t i = 0; i < graph->count; i++)
        node_run(&graph->nodes[i]);
    return CUDA_SUCCESS;
}
