/*
 * Hooks on graphs. A graph is read back from the driver when it is instantiated, which covers
 * capture, explicit nodes, edits and clones alike. Only later updates need hooks of their own.
 */
#include "backends/cuda/copies.h"
#include "backends/cuda/deep/graph_substitutes.h"
#include "backends/cuda/hooks.h"
#include "backends/cuda/launches.h"
#include "backends/cuda/streams.h"
#include "backends/cuda/topology.h"
#include "core/base/tracking.h"

#include <stdlib.h>
#include <string.h>

/* `holder` is the node that holds a child graph, and NULL for the outermost graph. */
static void append_graph(uintptr_t to, CUgraph graph, CUgraphNode holder);

static struct step copy_step(const CUDA_MEMCPY3D *description)
{
    return (struct step){.kind = STEP_COPY, .copy = cuda_describe_copy(description)};
}

static struct step memset_step(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    if (!fill)
        return (struct step){.kind = STEP_NOTHING};
    return (struct step){
        .kind = STEP_COPY,
        .copy = copy_fill(fill->dst, fill->pitch, fill->width * fill->elementSize, fill->height)};
}

static struct step kernel_step(const CUDA_KERNEL_NODE_PARAMS_v1 *node, CUkernel kernel,
                               struct launch *launch)
{
    void *function = node->func ? (void *)node->func : kernel;
    *launch = CUDA_SHAPE(node, function, node->kernelParams);
    cuda_describe_launch(launch, node->extra);
    launch->checked = substitute_last_used(launch->function);
    return (struct step){.kind = STEP_LAUNCH, .launch = launch};
}

/* The later descriptions of a kernel node begin like the first, and go on with a CUkernel. */
#define KERNEL_STEP(node, launch) kernel_step((const void *)(node), (node)->kern, launch)

static struct step read_step(CUgraphNode node, CUgraphNodeType type, struct launch *launch)
{
    enum { CONDITIONAL = 13 }; /* CU_GRAPH_NODE_TYPE_CONDITIONAL, from CUDA 12.3 */
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS fill;
    CUDA_MEM_ALLOC_NODE_PARAMS request;
    CUdeviceptr freed = 0;
    CUDA_KERNEL_NODE_PARAMS_v2 kernel = {0};
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
        DRIVER(cuGraphKernelNodeGetParams_v2)(node, &kernel);
        return KERNEL_STEP(&kernel, launch);
    }
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY && !DRIVER(cuGraphMemcpyNodeGetParams)(node, &copy))
        return copy_step(&copy);
    if (type == CU_GRAPH_NODE_TYPE_MEMSET && !DRIVER(cuGraphMemsetNodeGetParams)(node, &fill))
        return memset_step(&fill);
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC &&
        !DRIVER(cuGraphMemAllocNodeGetParams)(node, &request))
        return (struct step){
            .kind = STEP_ALLOCATE,
            .allocation = {.kind = BLOCK_POOLED,
                           .place = cuda_place_of_location(request.poolProps.location),
                           .address = request.dptr,
                           .size = request.bytesize}};
    if (type == CU_GRAPH_NODE_TYPE_MEM_FREE && !DRIVER(cuGraphMemFreeNodeGetParams)(node, &freed))
        return (struct step){.kind = STEP_FREE, .allocation.address = freed};
    if ((int)type == CONDITIONAL)
        tracking_gap("the work inside conditional graph nodes is neither counted nor checked");
    return (struct step){.kind = type == CU_GRAPH_NODE_TYPE_EMPTY ? STEP_NOTHING : STEP_SIGNAL};
}

static void append_node(uintptr_t to, CUgraphNode node, CUgraphNode holder)
{
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUgraph child = NULL;
    DRIVER(cuGraphNodeGetType)(node, &type);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH && !DRIVER(cuGraphChildGraphNodeGetGraph)(node, &child)) {
        append_graph(to, child, holder);
        return;
    }
    struct step step = read_step(node, type, &(struct launch){0});
    step.node = (uintptr_t)holder;
    if (step.kind != STEP_NOTHING)
        graph_step_added(to, &step);
}

static void append_graph(uintptr_t to, CUgraph graph, CUgraphNode holder)
{
    size_t count = 0;
    CUgraphNode *nodes = cuda_nodes_by_edges(graph, &count);
    if (!nodes)
        tracking_gap("a graph could not be read; its replays are neither counted nor checked");
    else
        for (size_t i = 0; i < count; i++)
            append_node(to, nodes[i], holder ? holder : nodes[i]);
    free(nodes);
}

CREATE_HOOK(cuGraphCreate, RESOURCE_GRAPH, (CUgraph *, handle), (unsigned, flags))
CREATE_HOOK(cuGraphClone, RESOURCE_GRAPH, (CUgraph *, handle), (CUgraph, original))
DESTROY_HOOK(cuGraphDestroy, CUgraph)

/*
 * Forwards a call that copies the graph, with checked kernels in it if it can have any. Afterwards
 * graph_change_end must be given `change`.
 */
#define FORWARD_GRAPH(change, executable, graph, holder, ...)                         \
    __extension__({                                                                   \
        bool has_substitutes = graph_change_begin(change, executable, graph, holder); \
        CUresult answer = FORWARD(__VA_ARGS__);                                       \
        graph_change_restore(change, answer != CUDA_SUCCESS);                         \
        (has_substitutes && answer != CUDA_SUCCESS) ? FORWARD(__VA_ARGS__) : answer;  \
    })
#define NEW_CHANGE ((struct graph_change){.call = call, .describe = cuda_describe_launch})

static CUresult instantiated(struct graph_change *change, CUresult result,
                             const CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
    struct call *call = change->call;
    uintptr_t handle = IF_DONE(*executable);
    graph_ended(handle);
    graph_change_end(change, (CUgraphExec)handle, NULL);
    if (result != CUDA_SUCCESS)
        return result;
    append_graph(handle, graph, NULL);
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)
        graph_frees_on_replay(handle);
    return CREATED(result, RESOURCE_EXECUTABLE, handle);
}

#define OLD_INSTANTIATE_PARAMETERS                                                          \
    (CUgraphExec *, executable), (CUgraph, graph), (CUgraphNode *, culprit), (char *, log), \
        (size_t, log_size)
CUDA_HOOK(cuGraphInstantiate_v2, OLD_INSTANTIATE_PARAMETERS)
{
    struct graph_change change = NEW_CHANGE;
    CUresult result =
        FORWARD_GRAPH(&change, NULL, graph, NULL, executable, graph, culprit, log, log_size);
    return instantiated(&change, result, executable, graph, 0);
}
CUDA_ALIAS(cuGraphInstantiate, cuGraphInstantiate_v2, OLD_INSTANTIATE_PARAMETERS);

CUDA_HOOK(cuGraphInstantiateWithFlags, (CUgraphExec *, executable), (CUgraph, graph),
          (unsigned long long, flags))
{
    struct graph_change change = NEW_CHANGE;
    CUresult result = FORWARD_GRAPH(&change, NULL, graph, NULL, executable, graph, flags);
    return instantiated(&change, result, executable, graph, flags);
}

CUDA_TWINS(cuGraphInstantiateWithParams, _ptsz, (CUgraphExec *, executable), (CUgraph, graph),
           (CUDA_GRAPH_INSTANTIATE_PARAMS *, parameters))
{
    struct graph_change change = NEW_CHANGE;
    CUresult result = FORWARD_GRAPH(&change, NULL, graph, NULL, executable, graph, parameters);
    return instantiated(&change, result, executable, graph, IF_DONE(parameters->flags));
}

DESTROY_GRAPH_HOOK(cuGraphExecDestroy, CUgraphExec)

CUDA_TWINS(cuGraphLaunch, _ptsz, (CUgraphExec, executable), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    graph_replay_begin(call, (uintptr_t)executable);
    graph_substitutes_replaying(call, executable);
    CUresult result = FORWARD(executable, stream);
    graph_replay_end(call, (uintptr_t)executable, OUTCOME(result));
    return result;
}

/*
 * Replaces a node, or the whole graph if that is NULL. The new steps are gathered in a temporary
 * graph, for which the call's address serves as a unique name.
 */
static CUresult updated_from_graph(struct call *call, CUresult result, CUgraphExec executable,
                                   CUgraphNode node, CUgraph graph)
{
    if (result == CUDA_SUCCESS) {
        append_graph((uintptr_t)call, graph, NULL);
        graph_updated((uintptr_t)executable, (uintptr_t)node, (uintptr_t)call);
    }
    return result;
}

#define FORWARD_UPDATE(executable, node, graph, ...)                                     \
    __extension__({                                                                      \
        struct graph_change change = NEW_CHANGE;                                         \
        CUresult outcome = FORWARD_GRAPH(&change, executable, graph, node, __VA_ARGS__); \
        graph_change_end(&change, outcome == CUDA_SUCCESS ? (executable) : NULL, node);  \
        updated_from_graph(call, outcome, executable, node, graph);                      \
    })

/* As FORWARD_UPDATE, for one kernel node. `attempt` makes the call with the parameters `ours`. */
#define FORWARD_KERNEL_UPDATE(executable, node, given, size, attempt, ...)               \
    __extension__({                                                                      \
        struct graph_change change = NEW_CHANGE;                                         \
        struct substitute substitute;                                                    \
        CUDA_KERNEL_NODE_PARAMS_v2 ours = {0};                                           \
        bool has_substitute =                                                            \
            (given) && graph_change_begin_node(&change, executable, node,                \
                                               memcpy(&ours, given, size), &substitute); \
        CUresult outcome = has_substitute ? (attempt) : CUDA_ERROR_NOT_FOUND;            \
        graph_change_restore(&change, outcome != CUDA_SUCCESS);                          \
        outcome = outcome == CUDA_SUCCESS ? outcome : FORWARD(__VA_ARGS__);              \
        graph_change_end(&change, outcome == CUDA_SUCCESS ? (executable) : NULL, node);  \
        outcome;                                                                         \
    })

static void update_step(struct call *call, CUgraphExec executable, CUgraphNode node,
                        struct step step)
{
    graph_step_added((uintptr_t)call, &step);
    graph_updated((uintptr_t)executable, (uintptr_t)node, (uintptr_t)call);
}

/* The driver refuses a node that is out of bounds, so it is checked now and not at a replay. */
static CUresult check_refused(struct call *call, CUresult result, struct step step)
{
    if (result == CUDA_ERROR_INVALID_VALUE && step.kind == STEP_COPY) {
        call->captured = true;
        copy_begin(call, &step.copy);
        copy_end(call, &step.copy, OUTCOME_REFUSED);
    }
    return result;
}

CUDA_HOOK(cuGraphExecUpdate, (CUgraphExec, executable), (CUgraph, graph), (CUgraphNode *, culprit),
          (CUgraphExecUpdateResult *, verdict))
{
    return FORWARD_UPDATE(executable, NULL, graph, executable, graph, culprit, verdict);
}

CUDA_HOOK(cuGraphExecUpdate_v2, (CUgraphExec, executable), (CUgraph, graph),
          (CUgraphExecUpdateResultInfo *, verdict))
{
    return FORWARD_UPDATE(executable, NULL, graph, executable, graph, verdict);
}

CUDA_HOOK(cuGraphExecChildGraphNodeSetParams, (CUgraphExec, executable), (CUgraphNode, node),
          (CUgraph, child))
{
    return FORWARD_UPDATE(executable, node, child, executable, node, child);
}

#define KERNEL_UPDATE_HOOK(name, type, step)                                                    \
    CUDA_HOOK(name, (CUgraphExec, executable), (CUgraphNode, node), (const type *, what))       \
    {                                                                                           \
        CUresult result = FORWARD_KERNEL_UPDATE(executable, node, what, sizeof *what,           \
                                                FORWARD(executable, node, (const type *)&ours), \
                                                executable, node, what);                        \
        if (result == CUDA_SUCCESS)                                                             \
            update_step(call, executable, node, step);                                          \
        return result;                                                                          \
    }

KERNEL_UPDATE_HOOK(cuGraphExecKernelNodeSetParams, CUDA_KERNEL_NODE_PARAMS_v1,
                   kernel_step(what, NULL, &(struct launch){0}))
KERNEL_UPDATE_HOOK(cuGraphExecKernelNodeSetParams_v2, CUDA_KERNEL_NODE_PARAMS_v2,
                   KERNEL_STEP(what, &(struct launch){0}))

CUDA_HOOK(cuGraphExecMemcpyNodeSetParams, (CUgraphExec, executable), (CUgraphNode, node),
          (const CUDA_MEMCPY3D *, copy), (CUcontext, context))
{
    CUresult result = FORWARD(executable, node, copy, context);
    if (result == CUDA_SUCCESS)
        update_step(call, executable, node, copy_step(copy));
    return check_refused(call, result, copy_step(copy));
}

CUDA_HOOK(cuGraphExecMemsetNodeSetParams, (CUgraphExec, executable), (CUgraphNode, node),
          (const CUDA_MEMSET_NODE_PARAMS *, fill), (CUcontext, context))
{
    CUresult result = FORWARD(executable, node, fill, context);
    if (result == CUDA_SUCCESS)
        update_step(call, executable, node, memset_step(fill));
    return check_refused(call, result, memset_step(fill));
}

CUDA_HOOK(cuGraphNodeSetEnabled, (CUgraphExec, executable), (CUgraphNode, node),
          (unsigned, enabled))
{
    CUresult result = FORWARD(executable, node, enabled);
    if (result == CUDA_SUCCESS)
        graph_node_enabled((uintptr_t)executable, (uintptr_t)node, enabled);
    return result;
}

#define NEW_NODE_PARAMETERS \
    (CUgraphNode *, node), (CUgraph, graph), (const CUgraphNode *, dependencies), (size_t, count)

CUDA_HOOK(cuGraphAddMemcpyNode, NEW_NODE_PARAMETERS, (const CUDA_MEMCPY3D *, copy),
          (CUcontext, context))
{
    return check_refused(call, FORWARD(node, graph, dependencies, count, copy, context),
                         copy_step(copy));
}

CUDA_HOOK(cuGraphAddMemsetNode, NEW_NODE_PARAMETERS, (const CUDA_MEMSET_NODE_PARAMS *, fill),
          (CUcontext, context))
{
    return check_refused(call, FORWARD(node, graph, dependencies, count, fill, context),
                         memset_step(fill));
}

#if CUDA_VERSION >= 12020
/* STEP_NOTHING unless the node is a copy or a memset. */
static struct step copy_or_memset_step(const CUgraphNodeParams *parameters)
{
    if (parameters && parameters->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return copy_step(&parameters->memcpy.copyParams);
    if (parameters && parameters->type == CU_GRAPH_NODE_TYPE_MEMSET)
        return memset_step((const void *)&parameters->memset); /* it begins like the older struct */
    return (struct step){.kind = STEP_NOTHING};
}

/* The newer description of a kernel node has the same members. */
static CUgraphNodeParams *with_kernel(CUgraphNodeParams *copy,
                                      const CUDA_KERNEL_NODE_PARAMS_v2 *kernel)
{
    memcpy(&copy->kernel, kernel, sizeof *kernel);
    return copy;
}

CUDA_HOOK(cuGraphExecNodeSetParams, (CUgraphExec, executable), (CUgraphNode, node),
          (CUgraphNodeParams *, parameters))
{
    if (parameters && parameters->type == CU_GRAPH_NODE_TYPE_GRAPH)
        return FORWARD_UPDATE(executable, node, parameters->graph.graph, executable, node,
                              parameters);
    if (parameters && parameters->type == CU_GRAPH_NODE_TYPE_KERNEL) {
        CUgraphNodeParams copy = *parameters;
        const void *kernel = &parameters->kernel;
        CUresult result = FORWARD_KERNEL_UPDATE(
            executable, node, kernel, sizeof ours,
            FORWARD(executable, node, with_kernel(&copy, &ours)), executable, node, parameters);
        if (result == CUDA_SUCCESS)
            update_step(call, executable, node,
                        KERNEL_STEP(&parameters->kernel, &(struct launch){0}));
        return result;
    }
    CUresult result = FORWARD(executable, node, parameters);
    struct step step = copy_or_memset_step(parameters);
    if (result == CUDA_SUCCESS && step.kind == STEP_COPY)
        update_step(call, executable, node, step);
    return check_refused(call, result, step);
}
#endif

#if CUDA_VERSION >= 12090
static CUresult node_added(struct call *call, CUresult result, const CUgraphNodeParams *parameters)
{
    /* A child graph that is moved into its parent goes when the parent does. */
    if (result == CUDA_SUCCESS && parameters->type == CU_GRAPH_NODE_TYPE_GRAPH &&
        parameters->graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) {
        struct handle child = {.value = (uintptr_t)parameters->graph.graph};
        resource_destroyed(resource_destroying(child), OUTCOME_DONE);
    }
    return check_refused(call, result, copy_or_memset_step(parameters));
}

CUDA_HOOK(cuGraphAddNode, NEW_NODE_PARAMETERS, (CUgraphNodeParams *, parameters))
{
    return node_added(call, FORWARD(node, graph, dependencies, count, parameters), parameters);
}

CUDA_HOOK(cuGraphAddNode_v2, (CUgraphNode *, node), (CUgraph, graph),
          (const CUgraphNode *, dependencies), (const CUgraphEdgeData *, edges), (size_t, count),
          (CUgraphNodeParams *, parameters))
{
    return node_added(call, FORWARD(node, graph, dependencies, edges, count, parameters),
                      parameters);
}
#endif
