/*
 * Hooks on graphs. ROCm 5 cannot read a captured copy back from its node, so steps are recorded as
 * they are captured, added or changed.
 */
#include "backends/hip/copies.h"
#include "backends/hip/hooks.h"
#include "backends/hip/launches.h"
#include "backends/hip/streams.h"

static struct step copy_step(struct copy copy)
{
    copy.is_async = true;
    return (struct step){.kind = STEP_COPY, .copy = copy};
}

static struct step memset_step(const hipMemsetParams *fill)
{
    return copy_step(copy_fill((uintptr_t)fill->dst, fill->pitch, fill->width * fill->elementSize,
                               fill->height));
}

static struct step driver_memset_step(const void *description)
{
    const struct hip6_driver_fill *fill = description;
    if (hip_release() >= 700)
        return memset_step(description);
    return copy_step(copy_fill((uintptr_t)fill->address, fill->pitch,
                               fill->width * fill->element_size, fill->height));
}

static struct step kernel_step(const hipKernelNodeParams *node, struct launch *launch)
{
    *launch = hip_describe_launch(node->func, node->gridDim, node->blockDim, node->sharedMemBytes,
                                  node->kernelParams, node->extra);
    return (struct step){.kind = STEP_LAUNCH, .launch = launch};
}

static struct step allocation_step(const struct hip_allocation_node *node)
{
    return (struct step){.kind = STEP_ALLOCATE,
                         .allocation = {.kind = BLOCK_POOLED,
                                        .place = place_of(SPACE_DEVICE, node->pool.location.id),
                                        .address = (uintptr_t)node->address,
                                        .size = node->size}};
}

static struct step free_step(const void *address)
{
    return (struct step){.kind = STEP_FREE, .allocation.address = (uintptr_t)address};
}

static void add_step(uintptr_t graph, hipGraphNode_t node, struct step step)
{
    step.node = (uintptr_t)node;
    graph_step_added(graph, &step);
}

static void add_child(uintptr_t graph, hipGraphNode_t node, hipGraph_t child)
{
    graph_steps_copied(graph, (uintptr_t)child, (uintptr_t)node);
}

static void add_any(uintptr_t graph, hipGraphNode_t node, const struct hip_node *any)
{
    if (any->type == NODE_KERNEL)
        add_step(graph, node, kernel_step(&any->kernel, &(struct launch){0}));
    else if (any->type == NODE_COPY)
        add_step(graph, node, copy_step(hip_describe_3d(&any->copy.description)));
    else if (any->type == NODE_MEMSET)
        add_step(graph, node, memset_step(&any->fill));
    else if (any->type == NODE_ALLOCATE)
        add_step(graph, node, allocation_step(&any->allocation));
    else if (any->type == NODE_FREE)
        add_step(graph, node, free_step(any->freed));
    else if (any->type == NODE_GRAPH)
        add_child(graph, node, any->child);
    else if (any->type != NODE_EMPTY)
        add_step(graph, node, (struct step){.kind = STEP_SIGNAL});
}

#define ADD_HOOK(name, add, what, ...)                                                             \
    HIP_HOOK(name, (hipGraphNode_t *, node), (hipGraph_t, graph), (const hipGraphNode_t *, after), \
             (size_t, count), __VA_ARGS__)                                                         \
    {                                                                                              \
        hipError_t result = FORWARD(node, graph, after, count, ARGUMENTS(__VA_ARGS__));            \
        if (result == hipSuccess)                                                                  \
            add((uintptr_t)graph, *node, what);                                                    \
        return result;                                                                             \
    }

/* The new steps are gathered in a temporary graph, which the call's address names uniquely. */
#define SET_HOOK(name, holder, add, what, ...)                       \
    HIP_HOOK(name, __VA_ARGS__)                                      \
    {                                                                \
        hipError_t result = FORWARD(ARGUMENTS(__VA_ARGS__));         \
        if (result == hipSuccess) {                                  \
            add((uintptr_t)call, node, what);                        \
            graph_updated(holder, (uintptr_t)node, (uintptr_t)call); \
        }                                                            \
        return result;                                               \
    }
#define SET_IN_GRAPH(name, add, what, ...) \
    SET_HOOK(name, graph_holding((uintptr_t)node), add, what, (hipGraphNode_t, node), __VA_ARGS__)
#define SET_IN_EXECUTABLE(name, add, what, ...)                                    \
    SET_HOOK(name, (uintptr_t)executable, add, what, (hipGraphExec_t, executable), \
             (hipGraphNode_t, node), __VA_ARGS__)

/* The three functions that add a kind of node, change it, and change it in an executable graph. */
#define NODE_HOOKS(kind, variant, step, ...)                                          \
    ADD_HOOK(hipGraphAdd##kind##Node##variant, add_step, step, __VA_ARGS__)           \
    SET_IN_GRAPH(hipGraph##kind##NodeSetParams##variant, add_step, step, __VA_ARGS__) \
    SET_IN_EXECUTABLE(hipGraphExec##kind##NodeSetParams##variant, add_step, step, __VA_ARGS__)

/* clang-format off */
NODE_HOOKS(Kernel, , kernel_step(what, &(struct launch){0}), (const hipKernelNodeParams *, what))
NODE_HOOKS(Memset, , memset_step(what), (const hipMemsetParams *, what))
NODE_HOOKS(Memcpy, 1D, copy_step(hip_describe_linear(to, from, size, kind)),
           (void *, to), (const void *, from), (size_t, size), (hipMemcpyKind, kind))
NODE_HOOKS(Memcpy, ToSymbol, copy_step(hip_describe_to_symbol(call, symbol, from, size, offset, kind)),
           (const void *, symbol), (const void *, from), (size_t, size), (size_t, offset), (hipMemcpyKind, kind))
NODE_HOOKS(Memcpy, FromSymbol, copy_step(hip_describe_from_symbol(call, to, symbol, size, offset, kind)),
           (void *, to), (const void *, symbol), (size_t, size), (size_t, offset), (hipMemcpyKind, kind))

#define VOLUME copy_step(hip_describe_3d(what))
ADD_HOOK(hipGraphAddMemcpyNode, add_step, VOLUME, (const hipMemcpy3DParms *, what))
SET_IN_GRAPH(hipGraphMemcpyNodeSetParams, add_step, VOLUME, (const hipMemcpy3DParms *, what))
SET_IN_EXECUTABLE(hipGraphExecMemcpyNodeSetParams, add_step, VOLUME, (hipMemcpy3DParms *, what))

#define DRIVER_VOLUME copy_step(hip_describe_driver_3d(what))
ADD_HOOK(hipDrvGraphAddMemcpyNode, add_step, DRIVER_VOLUME, (const void *, what), (hipCtx_t, context))
SET_IN_GRAPH(hipDrvGraphMemcpyNodeSetParams, add_step, DRIVER_VOLUME, (const void *, what))
SET_IN_EXECUTABLE(hipDrvGraphExecMemcpyNodeSetParams, add_step, DRIVER_VOLUME, (const void *, what), (hipCtx_t, context))

#define DRIVER_FILL driver_memset_step(what)
ADD_HOOK(hipDrvGraphAddMemsetNode, add_step, DRIVER_FILL, (const void *, what), (hipCtx_t, context))
SET_IN_EXECUTABLE(hipDrvGraphExecMemsetNodeSetParams, add_step, DRIVER_FILL, (const void *, what), (hipCtx_t, context))

ADD_HOOK(hipGraphAddMemAllocNode, add_step, allocation_step(what), (struct hip_allocation_node *, what))
ADD_HOOK(hipGraphAddMemFreeNode, add_step, free_step(address), (void *, address))
ADD_HOOK(hipDrvGraphAddMemFreeNode, add_step, free_step(address), (void *, address))

ADD_HOOK(hipGraphAddChildGraphNode, add_child, child, (hipGraph_t, child))
SET_IN_EXECUTABLE(hipGraphExecChildGraphNodeSetParams, add_child, child, (hipGraph_t, child))

ADD_HOOK(hipGraphAddNode, add_any, what, (struct hip_node *, what))
SET_IN_GRAPH(hipGraphNodeSetParams, add_any, what, (struct hip_node *, what))
SET_IN_EXECUTABLE(hipGraphExecNodeSetParams, add_any, what, (struct hip_node *, what))
/* clang-format on */

HIP_HOOK(hipGraphDestroyNode, (hipGraphNode_t, node))
{
    uintptr_t graph = graph_holding((uintptr_t)node);
    hipError_t result = FORWARD(node);
    if (result == hipSuccess && graph) {
        add_step((uintptr_t)call, node, (struct step){.kind = STEP_NOTHING});
        graph_updated(graph, (uintptr_t)node, (uintptr_t)call);
        graph_node_renamed(graph, (uintptr_t)node, 0); /* the handle may be given out again */
    }
    return result;
}

HIP_HOOK(hipGraphNodeSetEnabled, (hipGraphExec_t, executable), (hipGraphNode_t, node),
         (unsigned, enabled))
{
    hipError_t result = FORWARD(executable, node, enabled);
    if (result == hipSuccess)
        graph_node_enabled((uintptr_t)executable, (uintptr_t)node, enabled);
    return result;
}

HIP_HOOK(hipGraphNodeFindInClone, (hipGraphNode_t *, node), (hipGraphNode_t, original),
         (hipGraph_t, clone))
{
    hipError_t result = FORWARD(node, original, clone);
    if (result == hipSuccess)
        graph_node_renamed((uintptr_t)clone, (uintptr_t)original, (uintptr_t)*node);
    return result;
}

/* A new graph with the steps of another, or with none. */
static hipError_t derived(struct call *call, hipError_t result, enum allocation_kind kind,
                          uintptr_t handle, hipGraph_t original, unsigned long long flags)
{
    if (result != hipSuccess)
        return result;
    graph_ended(handle);
    graph_steps_copied(handle, (uintptr_t)original, 0);
    if (flags & HIP_FREE_ON_LAUNCH)
        graph_frees_on_replay(handle);
    return CREATED(result, kind, handle);
}

#define DERIVE_HOOK(name, kind, from, with_flags, ...)                                   \
    HIP_HOOK(name, __VA_ARGS__)                                                          \
    {                                                                                    \
        hipError_t result = FORWARD(ARGUMENTS(__VA_ARGS__));                             \
        return derived(call, result, kind, IF_DONE(*handle), from, IF_DONE(with_flags)); \
    }

DERIVE_HOOK(hipGraphCreate, RESOURCE_GRAPH, NULL, 0, (hipGraph_t *, handle), (unsigned, flags))
DERIVE_HOOK(hipGraphClone, RESOURCE_GRAPH, graph, 0, (hipGraph_t *, handle), (hipGraph_t, graph))
DERIVE_HOOK(hipGraphInstantiate, RESOURCE_EXECUTABLE, graph, 0, (hipGraphExec_t *, handle),
            (hipGraph_t, graph), (hipGraphNode_t *, culprit), (char *, log), (size_t, log_size))
DERIVE_HOOK(hipGraphInstantiateWithFlags, RESOURCE_EXECUTABLE, graph, flags,
            (hipGraphExec_t *, handle), (hipGraph_t, graph), (unsigned long long, flags))
DERIVE_HOOK(hipGraphInstantiateWithParams, RESOURCE_EXECUTABLE, graph, how->flags,
            (hipGraphExec_t *, handle), (hipGraph_t, graph), (struct hip_instantiation *, how))

DESTROY_GRAPH_HOOK(hipGraphDestroy, hipGraph_t)
DESTROY_GRAPH_HOOK(hipGraphExecDestroy, hipGraphExec_t)

HIP_HOOK(hipGraphExecUpdate, (hipGraphExec_t, executable), (hipGraph_t, graph),
         (hipGraphNode_t *, culprit), (hipGraphExecUpdateResult *, verdict))
{
    hipError_t result = FORWARD(executable, graph, culprit, verdict);
    if (result == hipSuccess) {
        graph_steps_copied((uintptr_t)call, (uintptr_t)graph, 0);
        graph_updated((uintptr_t)executable, 0, (uintptr_t)call);
    }
    return result;
}

HIP_TWINS(hipGraphLaunch, (hipGraphExec_t, executable), (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    return FORWARD_REPLAY((uintptr_t)executable, executable, stream);
}
