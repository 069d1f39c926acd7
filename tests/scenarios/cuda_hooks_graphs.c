/* The hooks on captures and graphs. See cuda_hooks.h. */
#include "tests/scenarios/cuda_hooks.h"

static char host[100];
static CUstream stream;
static CUdeviceptr kept;

static void set_up(void)
{
    cuStreamCreate(&stream, 0);
    kept = new_block(100);
}

#define MEMSET_OF(block, size) \
    (&(CUDA_MEMSET_NODE_PARAMS){.dst = (block), .elementSize = 1, .width = (size), .height = 1})
#define UPLOAD_TO(block)                                                                             \
    {                                                                                                \
        .srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = host, .dstMemoryType = CU_MEMORYTYPE_DEVICE, \
        .dstDevice = (block), .WidthInBytes = sizeof host, .Height = 1, .Depth = 1                   \
    }
#define KERNEL_ON(block)                                              \
    {                                                                 \
        FILL, 1, 1, 1, 1, 1, 1, .kernelParams = FILL_ARGUMENTS(block) \
    }

/* The graph has one node, and lasts as long as the process. */
static CUgraph graph_that_fills(CUdeviceptr block)
{
    static CUgraph volatile graphs[8];
    static int count;
    CUgraph graph;
    cuGraphCreate(&graph, 0);
    SUCCEEDS(cuGraphAddMemsetNode(&(CUgraphNode){NULL}, graph, NULL, 0, MEMSET_OF(block, 100), NULL));
    return graphs[count++] = graph;
}

SCENARIO(memset_node_overruns)
{
    CUgraphNode node;
    set_up();
    CUgraph graph = graph_that_fills(kept);
    cuGraphAddMemsetNode(&node, graph, NULL, 0, MEMSET_OF(kept, 100 + !fixed), NULL); // error out-of-bounds excess=1
}

static CUgraphExec executable;

/* The call makes the executable graph use a new `block`, which is freed before the replay unless corrected. */
#define REPLAYS_FREED(call)                 \
    do {                                    \
        CUdeviceptr block = new_block(100); \
        SUCCEEDS(call);                     \
        if (!fixed)                         \
            cuMemFree_v2(block);            \
        cuGraphLaunch(executable, stream);  \
        cuStreamSynchronize(stream);        \
        if (fixed)                          \
            cuMemFree_v2(block);            \
        cuGraphExecDestroy(executable);     \
    } while (0)

SCENARIO(each_instantiation_reads_its_graph)
{
    // totals memsets=3
    CUDA_GRAPH_INSTANTIATE_PARAMS how = {0};
    set_up();
    REPLAYS_FREED(cuGraphInstantiate(&executable, graph_that_fills(block), NULL, NULL, 0));    // error use-after-free
    REPLAYS_FREED(cuGraphInstantiate_v2(&executable, graph_that_fills(block), NULL, NULL, 0)); // error use-after-free
    REPLAYS_FREED(cuGraphInstantiateWithParams(&executable, graph_that_fills(block), &how));   // error use-after-free
}

static CUgraphExec instantiate(CUgraph graph)
{
    SUCCEEDS(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

SCENARIO(old_update_changes_what_a_replay_uses)
{
    CUgraphExecUpdateResult verdict;
    set_up();
    instantiate(graph_that_fills(kept));
    REPLAYS_FREED(cuGraphExecUpdate(executable, graph_that_fills(block), NULL, &verdict)); // error use-after-free
}

/* A graph with a node of each of these types, which all use the kept block. */
enum { KERNEL_NODE, MEMSET_NODE, COPY_NODE, CHILD_NODE, NODES };
static CUgraph chain;
static CUgraphNode nodes[NODES];

static void set_up_a_chain(void)
{
    set_up();
    cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    LAUNCH(fill, stream, (float *)kept, 1);
    cuMemsetD8Async(kept, 0, 100, stream);
    cuMemcpyHtoDAsync_v2(kept, host, 100, stream);
    cuStreamEndCapture(stream, &chain);
    cuGraphGetNodes(chain, nodes, &(size_t){CHILD_NODE});
    cuGraphAddChildGraphNode(&nodes[CHILD_NODE], chain, &nodes[COPY_NODE], 1, graph_that_fills(kept));
}

/* Changes one node of a new executable of that graph. */
#define SET(node, function, ...) cuGraphExec##function(instantiate(chain), nodes[node##_NODE], __VA_ARGS__)

SCENARIO(each_setter_changes_what_a_replay_uses)
{
    // totals launches=4 memsets=8 copies=4
#define KERNEL_AS(version) &(CUDA_KERNEL_NODE_PARAMS_##version)KERNEL_ON(block)
    set_up_a_chain();
    REPLAYS_FREED(SET(KERNEL, KernelNodeSetParams, KERNEL_AS(v1)));               // alarm use-after-free
    REPLAYS_FREED(SET(KERNEL, KernelNodeSetParams_v2, KERNEL_AS(v2)));            // alarm use-after-free
    REPLAYS_FREED(SET(MEMSET, MemsetNodeSetParams, MEMSET_OF(block, 100), NULL)); // error use-after-free
    REPLAYS_FREED(SET(CHILD, ChildGraphNodeSetParams, graph_that_fills(block)));  // error use-after-free
}

#if CUDA_VERSION >= 12020
#define SET_AS(node, type, ...) SET(node, NodeSetParams, (&(CUgraphNodeParams){CU_GRAPH_NODE_TYPE_##type, __VA_ARGS__}))

SCENARIO(general_setter_changes_each_type_of_node)
{
    // totals launches=4 memsets=8 copies=4
    set_up_a_chain();
    REPLAYS_FREED(SET_AS(KERNEL, KERNEL, .kernel = KERNEL_ON(block)));           // alarm use-after-free
    REPLAYS_FREED(SET_AS(MEMSET, MEMSET, .memset = {block, 0, 0, 1, 100, 1}));   // error use-after-free
    REPLAYS_FREED(SET_AS(COPY, MEMCPY, .memcpy.copyParams = UPLOAD_TO(block)));  // error use-after-free
    REPLAYS_FREED(SET_AS(CHILD, GRAPH, .graph.graph = graph_that_fills(block))); // error use-after-free
}
#endif

#if CUDA_VERSION >= 12090
SCENARIO(general_node_overruns)
{
    CUgraphNode node;
    set_up();
    CUgraph graph = graph_that_fills(kept);
    CUgraphNodeParams fill = {CU_GRAPH_NODE_TYPE_MEMSET,
                              .memset = {.dst = kept, .elementSize = 1, .width = 100 + !fixed, .height = 1}};
    cuGraphAddNode(&node, graph, NULL, 0, &fill);          // error out-of-bounds excess=1
    cuGraphAddNode_v2(&node, graph, NULL, NULL, 0, &fill); // error out-of-bounds excess=1
}

SCENARIO(child_graphs_are_leaked_unless_moved)
{
    CUgraph parent;
    CUgraphNode node;
    CUgraphNodeParams child = {CU_GRAPH_NODE_TYPE_GRAPH};
    child.graph.ownership = fixed ? CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE : CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE;
    cuGraphCreate(&parent, 0);
    for (int i = 0; i < 2; i++) {
        cuGraphCreate(&child.graph.graph, 0); // error resource-leak count=2
        SUCCEEDS(cuGraphAddNode(&node, parent, NULL, 0, &child));
        cuGraphCreate(&child.graph.graph, 0); // error resource-leak count=2
        SUCCEEDS(cuGraphAddNode_v2(&node, parent, NULL, NULL, 0, &child));
    }
    child.graph.graph = NULL;
    cuGraphDestroy(parent);
}
#endif

SCENARIO(old_capture_runs_nothing)
{
    // totals memsets=0
    set_up();
    SUCCEEDS(cuStreamBeginCapture(stream));
    cuMemsetD8Async(kept, 0, 100, stream);
    SUCCEEDS(cuStreamEndCapture(stream, &chain));
}

SCENARIO(capture_into_a_graph_runs_nothing_and_creates_none)
{
    // totals memsets=0
    set_up();
    for (int i = 0; i < 2; i++) {
        CUgraph graph;
        cuGraphCreate(&graph, 0); // error resource-leak count=2
        SUCCEEDS(cuStreamBeginCaptureToGraph(stream, graph, NULL, NULL, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
        cuMemsetD8Async(kept, 0, 100, stream);
        SUCCEEDS(cuStreamEndCapture(stream, &graph));
        if (fixed)
            cuGraphDestroy(graph);
    }
}
