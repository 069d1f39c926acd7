/* What only CUDA's driver API can express. */
#include "tests/scenarios/api.h"
#include "tests/scenarios/cuda_context.h"

#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 2 << 20 };

static char host[2 * PAGE];

static CUmemGenericAllocationHandle create_page(void)
{
    CUmemAllocationProp properties;
    memset(&properties, 0, sizeof properties);
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemGenericAllocationHandle handle;
    REQUIRE(cuMemCreate(&handle, PAGE, &properties, 0) == CUDA_SUCCESS);
    return handle;
}

static CUdeviceptr map_pages(size_t count)
{
    CUdeviceptr start;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    REQUIRE(cuMemAddressReserve(&start, (size_t)4 * PAGE, 0, 0, 0) == CUDA_SUCCESS);
    for (size_t i = 0; i < count; i++) {
        CUmemGenericAllocationHandle handle = create_page();
        cuMemMap(start + i * PAGE, PAGE, 0, handle, 0);
        cuMemRelease(handle);
    }
    REQUIRE(cuMemSetAccess(start, count * PAGE, &access, 1) == CUDA_SUCCESS);
    return start;
}

SCENARIO(copy_spans_adjacent_mappings)
{
    // totals allocations=2 frees=2
    // peak device0=4194304
    CUdeviceptr start = map_pages(2);
    cuMemcpyHtoD(start + (fixed ? 0 : 16), host, sizeof host); // error out-of-bounds excess=16
    cuMemUnmap(start, (size_t)2 * PAGE);
    cuMemAddressFree(start, (size_t)4 * PAGE);
}

SCENARIO(copy_to_an_unmapped_range)
{
    CUdeviceptr start = map_pages(1);
    if (!fixed)
        cuMemUnmap(start, PAGE);    // freed
    cuMemcpyHtoD(start, host, 100); // error use-after-free
    if (fixed)
        cuMemUnmap(start, PAGE);
    cuMemAddressFree(start, (size_t)4 * PAGE);
}

#if CUDA_VERSION >= 12020
SCENARIO(source_is_host_memory_that_only_the_gpu_can_read)
{
    CUmemAllocationProp properties;
    memset(&properties, 0, sizeof properties);
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr spill, block;
    if (cuMemCreate(&handle, PAGE, &properties, 0) != CUDA_SUCCESS)
        exit(SKIPPED);
    cuMemAddressReserve(&spill, PAGE, 0, 0, 0);
    cuMemMap(spill, PAGE, 0, handle, 0);
    cuMemSetAccess(spill, PAGE, &access, 1);
    cuMemAlloc(&block, PAGE);
    for (size_t size = 1024; size <= PAGE; size *= 2) {
        REQUIRE(cuMemcpyAsync(block, spill, size, NULL) == CUDA_SUCCESS);
        REQUIRE(cuMemcpyAsync(spill, block, size, NULL) == CUDA_SUCCESS);
        REQUIRE(cuMemcpy(spill, block, size) == CUDA_SUCCESS);
    }
    cuMemFree(block);
    cuMemUnmap(spill, PAGE);
    cuMemRelease(handle);
    cuMemAddressFree(spill, PAGE);
}
#endif

SCENARIO(normalised_and_compressed_arrays_have_a_size)
{
    // peak device0=10240
    CUarray normalised, compressed;
    CUDA_ARRAY3D_DESCRIPTOR shape = {64, 64, 0, CU_AD_FORMAT_UNORM_INT8X2, 2, 0};
    REQUIRE(cuArray3DCreate(&normalised, &shape) == CUDA_SUCCESS);
    shape.Format = CU_AD_FORMAT_BC1_UNORM;
    shape.NumChannels = 4;
    REQUIRE(cuArray3DCreate(&compressed, &shape) == CUDA_SUCCESS);
    cuArrayDestroy(normalised);
    cuArrayDestroy(compressed);
}

SCENARIO(every_level_of_a_mipmap_counts)
{
    // peak device0=5376
    CUmipmappedArray mipmap;
    CUDA_ARRAY3D_DESCRIPTOR shape = {64, 64, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1, 0};
    REQUIRE(cuMipmappedArrayCreate(&mipmap, &shape, 3) == CUDA_SUCCESS);
    cuMipmappedArrayDestroy(mipmap);
}

SCENARIO(mapping_outlives_its_released_handle)
{
    CUdeviceptr start = map_pages(1); // error leak bytes=2097152
    if (fixed) {
        cuMemUnmap(start, PAGE);
        cuMemAddressFree(start, (size_t)4 * PAGE);
    }
}

SCENARIO(physical_memory_is_never_released)
{
    CUmemGenericAllocationHandle handle = create_page(); // error leak bytes=2097152
    if (fixed)
        cuMemRelease(handle);
}

SCENARIO(context_destroyed_with_memory_in_it)
{
    CUcontext context;
    CUdeviceptr outside, inside;
    cuMemAlloc(&outside, 100);
    context = create_context();
    cuMemAlloc(&inside, 200); // error leak reason=reset bytes=200
    if (fixed)
        cuMemFree(inside);
    inside = 0;
    cuCtxDestroy(context);
    REQUIRE(cuMemFree(outside) == CUDA_SUCCESS);
}

SCENARIO(release_that_is_not_the_last)
{
    CUcontext context;
    CUdeviceptr block;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuMemAlloc(&block, 100);
    cuDevicePrimaryCtxRelease(0);
    REQUIRE(cuMemFree(block) == CUDA_SUCCESS);
}

SCENARIO(wide_memset_counts_elements)
{
    CUdeviceptr block;
    cuMemAlloc(&block, 1000);
    cuMemsetD32(block, 0, fixed ? 250 : 1000); // error out-of-bounds length=4000
    cuMemFree(block);
}

SCENARIO(pools_leaked)
{
    CUmemPoolProps properties;
    memset(&properties, 0, sizeof properties);
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    for (int i = 0; i < 2; i++) {
        CUmemoryPool pool;
        CUdeviceptr block;
        cuMemPoolCreate(&pool, &properties); // error resource-leak count=2
        cuMemAllocFromPoolAsync(&block, 1000, pool, NULL);
        cuMemFreeAsync(block, NULL);
        cuStreamSynchronize(NULL);
        if (fixed)
            cuMemPoolDestroy(pool);
    }
}

#if CUDA_VERSION >= 13000
SCENARIO(one_copy_of_a_batch_overruns)
{
    // traffic host>device=2/200
    CUstream stream;
    CUdeviceptr to[2], from[2] = {(CUdeviceptr)host, (CUdeviceptr)host};
    size_t sizes[2] = {100, fixed ? 100U : 104U}, first = 0;
    CUmemcpyAttributes order;
    memset(&order, 0, sizeof order);
    order.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    cuStreamCreate(&stream, 0);
    cuMemAlloc(&to[0], 100);
    cuMemAlloc(&to[1], 100);                                           // allocated
    cuMemcpyBatchAsync(to, from, sizes, 2, &order, &first, 1, stream); // error out-of-bounds
    cuStreamSynchronize(stream);
    cuMemFree(to[0]);
    cuMemFree(to[1]);
    cuStreamDestroy(stream);
}
#endif

static CUDA_MEMCPY3D upload(CUdeviceptr to, size_t size)
{
    CUDA_MEMCPY3D copy;
    memset(&copy, 0, sizeof copy);
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = host;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = to;
    copy.WidthInBytes = size;
    copy.Height = copy.Depth = 1;
    return copy;
}

static CUgraph graph_of(CUDA_MEMCPY3D copy, CUgraphNode *node)
{
    CUgraph graph;
    CUcontext context;
    cuCtxGetCurrent(&context);
    cuGraphCreate(&graph, 0);
    cuGraphAddMemcpyNode(node, graph, NULL, 0, &copy, context);
    return graph;
}

SCENARIO(explicit_node_overruns)
{
    CUdeviceptr block;
    CUgraphNode node;
    cuMemAlloc(&block, 100);
    CUgraph graph = graph_of(upload(block, fixed ? 100 : 200), &node); // error out-of-bounds
    cuGraphDestroy(graph);
    cuMemFree(block);
}

SCENARIO(updates_change_what_a_replay_copies)
{
    // traffic host>device=3/600
    CUdeviceptr block;
    CUcontext context;
    CUgraphNode node, other;
    CUgraphExec executable;
    CUgraphExecUpdateResultInfo verdict;
    cuCtxGetCurrent(&context);
    cuMemAlloc(&block, 1000);
    CUgraph graph = graph_of(upload(block, 100), &node), later = graph_of(upload(block, 300), &other);
    cuGraphInstantiateWithFlags(&executable, graph, 0);
    cuGraphLaunch(executable, NULL);
    CUDA_MEMCPY3D longer = upload(block, 200);
    REQUIRE(cuGraphExecMemcpyNodeSetParams(executable, node, &longer, context) == CUDA_SUCCESS);
    cuGraphLaunch(executable, NULL);
    cuGraphNodeSetEnabled(executable, node, 0);
    cuGraphLaunch(executable, NULL);
    cuGraphNodeSetEnabled(executable, node, 1);
    REQUIRE(cuGraphExecUpdate(executable, later, &verdict) == CUDA_SUCCESS);
    cuGraphLaunch(executable, NULL);
    cuStreamSynchronize(NULL);
    cuGraphExecDestroy(executable);
    cuGraphDestroy(later);
    cuGraphDestroy(graph);
    cuMemFree(block);
}

/* Two uploads, which are added in either order, and a third that depends on both. */
static CUgraph fork_of(const CUdeviceptr blocks[3], int added_first, CUgraphNode nodes[3])
{
    CUcontext context;
    cuCtxGetCurrent(&context);
    CUgraph graph = graph_of(upload(blocks[added_first], 100), &nodes[added_first]);
    CUDA_MEMCPY3D other = upload(blocks[!added_first], 100), last = upload(blocks[2], 100);
    cuGraphAddMemcpyNode(&nodes[!added_first], graph, NULL, 0, &other, context);
    cuGraphAddMemcpyNode(&nodes[2], graph, nodes, 2, &last, context);
    return graph;
}

SCENARIO(update_pairs_nodes_by_their_edges)
{
    CUdeviceptr blocks[4];
    CUcontext context;
    CUgraphNode nodes[3], others[3];
    CUgraphExec executable;
    CUgraphExecUpdateResultInfo verdict;
    cuCtxGetCurrent(&context);
    for (int i = 0; i < 4; i++)
        cuMemAlloc(&blocks[i], 100);
    CUgraph graph = fork_of(blocks, 0, nodes), later = fork_of(blocks, 1, others);
    cuGraphInstantiateWithFlags(&executable, graph, 0);
    REQUIRE(cuGraphExecUpdate(executable, later, &verdict) == CUDA_SUCCESS);
    CUDA_MEMCPY3D elsewhere = upload(blocks[3], 100);
    REQUIRE(cuGraphExecMemcpyNodeSetParams(executable, nodes[0], &elsewhere, context) == CUDA_SUCCESS);
    cuMemFree(blocks[!fixed]);       // freed
    cuGraphLaunch(executable, NULL); // error use-after-free
    cuStreamSynchronize(NULL);
    cuGraphExecDestroy(executable);
    cuGraphDestroy(later);
    cuGraphDestroy(graph);
    cuMemFree(blocks[fixed]);
    cuMemFree(blocks[2]);
    cuMemFree(blocks[3]);
}

SCENARIO(child_graphs_count)
{
    // traffic host>device=2/200
    CUdeviceptr block;
    CUgraph parent;
    CUgraphNode first, second;
    CUgraphExec executable;
    cuMemAlloc(&block, 100);
    CUgraph child = graph_of(upload(block, 100), &first);
    cuGraphCreate(&parent, 0);
    cuGraphAddChildGraphNode(&first, parent, NULL, 0, child);
    cuGraphAddChildGraphNode(&second, parent, &first, 1, child);
    cuGraphInstantiateWithFlags(&executable, parent, 0);
    cuGraphLaunch(executable, NULL);
    cuStreamSynchronize(NULL);
    cuGraphExecDestroy(executable);
    cuGraphDestroy(parent);
    cuGraphDestroy(child);
    cuMemFree(block);
}

/* A process cannot import its own memory, so the scenario runs itself again as the importer. */
static void export_to_child(const char *scenario, bool fixed)
{
    CUdeviceptr block;
    CUipcMemHandle handle;
    int channel[2], status = 1;
    cuMemAlloc(&block, PAGE);
    /* An import of this function would cost all scenarios their guard pages. */
    void *get_handle = dlsym(RTLD_DEFAULT, "cuIpcGetMemHandle");
    REQUIRE(((__typeof__(&cuIpcGetMemHandle))get_handle)(&handle, block) == CUDA_SUCCESS && pipe(channel) == 0);
    REQUIRE(write(channel[1], &handle, sizeof handle) == sizeof handle);
    setenv("IMPORTER", "1", 1);
    if (fork() == 0) {
        dup2(channel[0], STDIN_FILENO);
        execl("/proc/self/exe", "importer", scenario, fixed ? "fixed" : NULL, NULL);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    cuMemFree(block);
}

SCENARIO(import_is_never_closed)
{
    // options guard_pages=0
    if (!getenv("IMPORTER")) {
        export_to_child(__func__, fixed);
        return;
    }
    CUdeviceptr block;
    CUipcMemHandle handle;
    REQUIRE(read(STDIN_FILENO, &handle, sizeof handle) == sizeof handle);
    cuIpcOpenMemHandle(&block, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS); // error leak
    REQUIRE(cuMemcpyHtoD(block, host, PAGE) == CUDA_SUCCESS);
    if (fixed)
        cuIpcCloseMemHandle(block);
}

SCENARIO(range_queries_answer_for_the_block)
{
    void *blocks[2];
    cudaMalloc(&blocks[0], 1000);
    cudaMallocManaged(&blocks[1], 1000, cudaMemAttachGlobal);
    for (int i = 0; i < 2; i++) {
        CUdeviceptr start = 0;
        size_t size = 0;
        cuMemGetAddressRange(&start, &size, (CUdeviceptr)blocks[i] + 10);
        REQUIRE(start == (CUdeviceptr)blocks[i] && size == 1000 && start % 512 == 0);
        cudaFree(blocks[i]);
    }
}

/* Strict mode hands a loop's blocks out again, and checks them with a kernel of its own. */
enum { TURNS = 200, LATE_TURN = 150 };

SCENARIO(late_turn_of_a_loop_overruns)
{
    // options mode=strict
    for (int turn = 0; turn < TURNS; turn++) {
        float *block;
        cudaMalloc(OUT(block), 1001);
        long index = turn == LATE_TURN && !fixed ? 250 : 249;
        LAUNCH(poke, 0, block, index); // error out-of-bounds behind=0
        cudaFree(block);
    }
}

SCENARIO(late_turn_of_a_stream_ordered_loop_writes_to_the_last_block)
{
    // options mode=strict
    float *last = NULL;
    for (int turn = 0; turn < TURNS; turn++) {
        float *block;
        cudaMallocAsync(OUT(block), 1000, 0);
        float *target = turn == LATE_TURN && !fixed ? last : block;
        LAUNCH(poke, 0, target, 3); // error use-after-free offset=12
        cudaFreeAsync(block, 0);
        last = block;
    }
    cudaDeviceSynchronize();
}

SCENARIO(late_turn_of_a_loop_writes_far_into_the_last_block)
{
    // options mode=strict
    float *last = NULL;
    for (int turn = 0; turn < TURNS; turn++) {
        float *block;
        cudaMallocAsync(OUT(block), 1200000, 0);
        float *target = turn == LATE_TURN && !fixed ? last : block;
        LAUNCH(poke, 0, target, 299000); // error use-after-free offset=1196000
        cudaFreeAsync(block, 0);
        last = block;
    }
    cudaDeviceSynchronize();
}

SCENARIO(late_turn_of_a_loop_downloads_what_an_earlier_wrote)
{
    // options mode=strict
    for (int turn = 0; turn < TURNS; turn++) {
        float *block, seen[2];
        cudaMalloc(OUT(block), 256);
        LAUNCH(fill, 0, block, turn == LATE_TURN && !fixed ? 32 : 64);
        cudaMemcpy(seen, block + 32, 8, cudaMemcpyDeviceToHost); // warning uninitialized-read count=1
        cudaFree(block);
    }
}

SCENARIO(graph_faults_after_it_is_destroyed)
{
    float *device;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaMalloc(OUT(device), 400);
    cudaStreamCreateWithFlags(&stream, 0);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    LAUNCH(poke, stream, device, fixed ? 3 : 1L << 36);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(executable, stream); // error kernel-fault reason=destroyed-graph
    cudaGraphExecDestroy(executable);
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    cudaFree(device);
}
