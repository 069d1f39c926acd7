/*
 * An executable graph is a copy of a graph, and the program may still read and change the original.
 * So the original has checked kernels only while the driver copies it:
 *
 *  1. Each kernel node, in child graphs too, gets a substitute. Its own parameters are saved.
 *  2. The program's call goes to the driver, which instantiates or updates the executable.
 *  3. The nodes get their own parameters back. If the driver has refused, the hook tries again.
 *
 * That serves captured graphs and those of explicit nodes alike.
 *
 * A node's arguments are fixed, but allocations change between replays. So its header points to a
 * word in check_state, and before each replay the stream copies the address of a table there.
 */
#include "backends/cuda/deep/graph_substitutes.h"

#include "backends/cuda/deep/contexts.h"
#include "backends/cuda/deep/state.h"
#include "backends/cuda/topology.h"
#include "core/base/options.h"
#include "core/events/events.h"

#include <stdlib.h>
#include <string.h>

/* A node's own parameters. The driver frees its copy of the arguments when the node changes. */
struct swapped_node {
    struct swapped_node *next;
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS_v2 parameters;
    void *arguments[MOST_PARAMETERS];
    _Alignas(max_align_t) char bytes[];
};

static struct launch launch_of(const struct graph_change *change,
                               const CUDA_KERNEL_NODE_PARAMS_v2 *node)
{
    struct launch launch = {.function = node->func ? (uintptr_t)node->func : (uintptr_t)node->kern,
                            .grid = {node->gridDimX, node->gridDimY, node->gridDimZ},
                            .block = {node->blockDimX, node->blockDimY, node->blockDimZ},
                            .shared_bytes = node->sharedMemBytes,
                            .arguments = node->kernelParams};
    change->describe(&launch, node->extra);
    return launch;
}

/* Records the node for the core. If its kernel can be checked, the parameters get a substitute. */
static bool substitute_node(struct graph_change *change, CUgraphNode node, CUgraphNode holder,
                            struct launch *launch, CUDA_KERNEL_NODE_PARAMS_v2 *parameters,
                            struct substitute *substitute)
{
    CUkernelNodeAttrValue value = {0};
    DRIVER(cuGraphKernelNodeGetAttribute)(node, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value);
    launch->cooperative = value.cooperative;
    if (parameters->ctx && (uintptr_t)parameters->ctx != cuda_current_context()) {
        launch->obstacle = OBSTACLE_OTHER_CONTEXT;
        graph_checks_add(change->call, change->checks, (uintptr_t)holder, launch, 0);
        return false;
    }
    substitute_prepare(change->call, launch, substitute);
    if (!graph_checks_add(change->call, change->checks, (uintptr_t)holder, launch,
                          launch->checked ? substitute->state : 0))
        return false;
    parameters->func = substitute->function;
    parameters->kern = NULL;
    parameters->sharedMemBytes = substitute->shared_bytes;
    parameters->kernelParams = substitute->arguments;
    parameters->extra = NULL;
    return true;
}

/* Saves the node's arguments, and points the substitute to the copies. NULL when memory ran out. */
static struct swapped_node *copy_arguments(const struct kernel *kernel,
                                           struct substitute *substitute)
{
    struct swapped_node *copy = malloc(sizeof *copy + packed_size_of(kernel));
    for (uint32_t i = 0; copy && i < kernel->count; i++)
        substitute->arguments[i] = copy->arguments[i] =
            memcpy(copy->bytes + kernel->parameters[i].offset, substitute->arguments[i],
                   kernel->parameters[i].size);
    return copy;
}

static void swap_kernel(struct graph_change *change, CUgraphNode node, CUgraphNode holder)
{
    CUDA_KERNEL_NODE_PARAMS_v2 own = {0};
    if (DRIVER(cuGraphKernelNodeGetParams_v2)(node, &own))
        return;
    CUDA_KERNEL_NODE_PARAMS_v2 ours = own;
    if (own.func && own.kern)
        substitutes_note_kernel(own.func, own.kern);
    struct launch launch = launch_of(change, &own);
    struct substitute substitute;
    if (!substitute_node(change, node, holder, &launch, &ours, &substitute))
        return;
    struct swapped_node *swapped = copy_arguments(launch.kernel, &substitute);
    if (!swapped || DRIVER(cuGraphKernelNodeSetParams_v2)(node, &ours)) {
        graph_checks_undo(change->checks, true);
        free(swapped);
        return;
    }
    own.kernelParams = swapped->arguments;
    own.extra = NULL;
    swapped->next = change->swapped;
    swapped->node = node;
    swapped->parameters = own;
    change->swapped = swapped;
}

/* The kernels of a child graph are recorded under its outermost node, which is their holder. */
static void swap_kernels(struct graph_change *change, CUgraph graph, CUgraphNode holder)
{
    size_t count = 0;
    CUgraphNode *nodes = cuda_nodes_by_edges(graph, &count);
    for (size_t i = 0; nodes && i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child = NULL;
        DRIVER(cuGraphNodeGetType)(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            swap_kernel(change, nodes[i], holder ? holder : nodes[i]);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 !DRIVER(cuGraphChildGraphNodeGetGraph)(nodes[i], &child))
            swap_kernels(change, child, holder ? holder : nodes[i]);
    }
    free(nodes);
}

bool graph_change_begin(struct graph_change *change, CUgraphExec executable, CUgraph graph,
                        CUgraphNode holder)
{
    if (options_look_inside_kernels() && graph &&
        (change->checks = graph_checks_begin((uintptr_t)executable)))
        swap_kernels(change, graph, holder);
    return change->swapped;
}

bool graph_change_begin_node(struct graph_change *change, CUgraphExec executable, CUgraphNode node,
                             CUDA_KERNEL_NODE_PARAMS_v2 *parameters, struct substitute *substitute)
{
    if (!options_look_inside_kernels() || !executable ||
        !(change->checks = graph_checks_begin((uintptr_t)executable)))
        return false;
    struct launch launch = launch_of(change, parameters);
    return substitute_node(change, node, node, &launch, parameters, substitute);
}

void graph_change_restore(struct graph_change *change, bool was_refused)
{
    for (struct swapped_node *swapped; (swapped = change->swapped); free(swapped)) {
        change->swapped = swapped->next;
        DRIVER(cuGraphKernelNodeSetParams_v2)(swapped->node, &swapped->parameters);
    }
    if (was_refused && change->checks)
        graph_checks_undo(change->checks, false);
}

void graph_change_end(struct graph_change *change, CUgraphExec executable, CUgraphNode node)
{
    if (change->checks)
        graph_checks_end(change->checks, (uintptr_t)executable, (uintptr_t)node);
}

void graph_substitutes_replaying(const struct call *call, CUgraphExec executable)
{
    if (!options_look_inside_kernels())
        return;
    struct table_change change = graph_checks_replaying(call, (uintptr_t)executable);
    if (!change.word)
        return;
    DEEP_LOCK;
    const struct deep_context *context = deep_context_of_channel(change.channel);
    if (!context)
        return;
    CUdeviceptr target = context->state + offsetof(struct check_state, graph_tables[change.slot]);
    DRIVER(cuMemcpyHtoDAsync_v2)(target, change.word, sizeof *change.word, (CUstream)call->stream);
}
