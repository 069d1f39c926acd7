/* The stand-in's executable graphs, and changes to them. */
#include "tests/standins/cuda/standin.h"

FUNCTION(cuGraphInstantiateWithFlags, (CUgraphExec *, executable), (CUgraph, graph),
         (unsigned long long, flags))
{
    *executable = memcpy(malloc(sizeof *graph), graph, sizeof *graph);
    return CUDA_SUCCESS;
}

TWO_NAMES(cuGraphInstantiate_v2, cuGraphInstantiate, (CUgraphExec *, executable), (CUgraph, graph),
          (CUgraphNode *, culprit), (char *, log), (size_t, log_size))
{
    return cuGraphInstantiateWithFlags(executable, graph, 0);
}

TWINS(cuGraphInstantiateWithParams, _ptsz, (CUgraphExec *, executable), (CUgraph, graph),
      (CUDA_GRAPH_INSTANTIATE_PARAMS *, parameters))
{
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    return cuGraphInstantiateWithFlags(executable, graph, parameters->flags);
}

FUNCTION(cuGraphExecDestroy, (CUgraphExec, executable))
{
    return cuGraphDestroy((CUgraph)executable);
}

/* The node takes the donor's work, and keeps its place in the graph. */
static void take_work(CUgraphNode node, const struct CUgraphNode_st *donor)
{
    struct CUgraphNode_st old = *node;
    *node = *donor;
    node->original = old.original;
    memcpy(node->edges, old.edges, sizeof old.edges);
    node->edge_count = old.edge_count;
    node->disabled = old.disabled;
    if (old.type == CU_GRAPH_NODE_TYPE_KERNEL)
        node->kernel.launch.is_cooperative = old.kernel.launch.is_cooperative;
}

static void pair(CUgraphNode node, const struct CUgraphNode_st *donor, uint64_t *paired,
                 CUgraphNode first)
{
    if (*paired >> (node - first) & 1)
        return;
    *paired |= 1ULL << (node - first);
    take_work(node, donor);
    for (size_t i = 0; i < node->edge_count; i++)
        pair(node + node->edges[i], donor + donor->edges[i], paired, first);
}

/* Nodes are paired by their edges. The exits of the two graphs must have the same places. */
FUNCTION(cuGraphExecUpdate_v2, (CUgraphExec, executable), (CUgraph, graph),
         (CUgraphExecUpdateResultInfo *, verdict))
{
    CUgraph own = (CUgraph)executable;
    *verdict = (CUgraphExecUpdateResultInfo){CU_GRAPH_EXEC_UPDATE_SUCCESS};
    if (own->count != graph->count) {
        verdict->result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    }
    uint64_t paired = 0;
    for (size_t i = graph->count; i-- > 0;)
        pair(&own->nodes[i], &graph->nodes[i], &paired, own->nodes);
    return CUDA_SUCCESS;
}

FUNCTION(cuGraphExecUpdate, (CUgraphExec, executable), (CUgraph, graph), (CUgraphNode *, culprit),
         (CUgraphExecUpdateResult *, verdict))
{
    CUgraphExecUpdateResultInfo info;
    CUresult result = cuGraphExecUpdate_v2(executable, graph, &info);
    *verdict = info.result;
    return result;
}

static CUgraphNode counterpart(CUgraphExec executable, CUgraphNode original)
{
    CUgraphNode node = ((CUgraph)executable)->nodes;
    while (node->original != original)
        node++;
    return node;
}

FUNCTION(cuGraphNodeSetEnabled, (CUgraphExec, executable), (CUgraphNode, node), (unsigned, enabled))
{
    counterpart(executable, node)->disabled = !enabled;
    return CUDA_SUCCESS;
}

/* Defines a function that gives one node of an executable graph other work of the same type. */
#define SETTER(name, work, ...)                                                 \
    FUNCTION(name, (CUgraphExec, executable), (CUgraphNode, node), __VA_ARGS__) \
    {                                                                           \
        struct CUgraphNode_st donor = work;                                     \
        if (donor.type != node->type || node_check(&donor) != CUDA_SUCCESS)     \
            return CUDA_ERROR_INVALID_VALUE;                                    \
        take_work(counterpart(executable, node), &donor);                       \
        return CUDA_SUCCESS;                                                    \
    }
#define WORK(type, member)                \
    {                                     \
        CU_GRAPH_NODE_TYPE_##type, member \
    }
#define KERNEL_WORK(handle) WORK(KERNEL, .kernel = KERNEL_WORK_OF(what, handle))

/* clang-format off */
SETTER(cuGraphExecKernelNodeSetParams, KERNEL_WORK(NULL), (const CUDA_KERNEL_NODE_PARAMS_v1 *, what))
SETTER(cuGraphExecKernelNodeSetParams_v2, KERNEL_WORK(what->kern), (const CUDA_KERNEL_NODE_PARAMS_v2 *, what))
SETTER(cuGraphExecMemcpyNodeSetParams, WORK(MEMCPY, .copy = *what),
       (const CUDA_MEMCPY3D *, what), (CUcontext, context))
SETTER(cuGraphExecMemsetNodeSetParams, WORK(MEMSET, .fill = *what),
       (const CUDA_MEMSET_NODE_PARAMS *, what), (CUcontext, context))
SETTER(cuGraphExecChildGraphNodeSetParams, WORK(GRAPH, .child = child), (CUgraph, child))
#if CUDA_VERSION >= 12020
SETTER(cuGraphExecNodeSetParams, node_of(what), (CUgraphNodeParams *, what))
#endif
/* clang-format on */
