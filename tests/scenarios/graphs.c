/* Captured work counts, and is checked, at each replay. */
#include "tests/scenarios/api.h"

static cudaStream_t begin_capture(void)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, 0);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    return stream;
}

static cudaGraphExec_t end_capture(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiateWithFlags(&executable, graph, 0) == cudaSuccess);
    cudaGraphDestroy(graph);
    return executable;
}

static void finish(cudaGraphExec_t executable, cudaStream_t stream)
{
    cudaStreamSynchronize(stream);
    cudaGraphExecDestroy(executable);
    cudaStreamDestroy(stream);
}

SCENARIO(captured_work_counts_at_each_replay)
{
    // totals copies=5 memsets=5 launches=10
    // traffic pinned>device=5/2000
    float *device, *pinned;
    cudaMalloc(OUT(device), 400);
    cudaHostAlloc(OUT(pinned), 400, 0);
    cudaStream_t stream = begin_capture();
    cudaMemsetAsync(device, 0, 400, stream);
    cudaMemcpyAsync(device, pinned, 400, cudaMemcpyHostToDevice, stream);
    LAUNCH(fill, stream, device, 100);
    LAUNCH(fill, stream, device, 50);
    cudaGraphExec_t executable = end_capture(stream);
    for (int i = 0; i < 5; i++)
        cudaGraphLaunch(executable, stream);
    finish(executable, stream);
    cudaFreeHost(pinned);
    cudaFree(device);
}

SCENARIO(replay_fills_freed_memory)
{
    char *neighbour, *workspace;
    cudaMalloc(OUT(neighbour), 1000);
    cudaMalloc(OUT(workspace), 1000); // allocated
    cudaStream_t stream = begin_capture();
    cudaMemsetAsync(workspace, 0, 1000, stream);
    cudaGraphExec_t executable = end_capture(stream);
    if (!fixed)
        cudaFree(workspace);             // freed
    cudaGraphLaunch(executable, stream); // error use-after-free
    finish(executable, stream);
    if (fixed)
        cudaFree(workspace);
    cudaFree(neighbour);
}

SCENARIO(graph_allocates_and_frees_at_each_replay)
{
    // totals allocations=4 frees=4
    // peak device0=4096
    void *scratch;
    cudaStream_t stream = begin_capture();
    cudaMallocAsync(&scratch, 4096, stream);
    cudaMemsetAsync(scratch, 0, 4096, stream);
    cudaFreeAsync(scratch, stream);
    cudaGraphExec_t executable = end_capture(stream);
    for (int i = 0; i < 4; i++)
        cudaGraphLaunch(executable, stream);
    finish(executable, stream);
}

SCENARIO(graph_allocation_is_never_freed)
{
    void *result;
    cudaStream_t stream = begin_capture();
    cudaMallocAsync(&result, 4096, stream);
    cudaGraphExec_t executable = end_capture(stream);
    cudaGraphLaunch(executable, stream); // error leak bytes=4096
    if (fixed)
        cudaFreeAsync(result, stream);
    finish(executable, stream);
}

SCENARIO(graph_leaked_in_every_step)
{
    float *device;
    cudaMalloc(OUT(device), 400);
    for (int step = 0; step < 3; step++) {
        cudaGraph_t graph;
        cudaStream_t stream = begin_capture();
        LAUNCH(fill, stream, device, 100);
        cudaStreamEndCapture(stream, &graph); // error resource-leak count=3 type=graph
        if (fixed)
            cudaGraphDestroy(graph);
        cudaStreamDestroy(stream);
    }
    cudaFree(device);
}

SCENARIO(replayed_kernel_has_lost_its_workspace)
{
    float *neighbour, *workspace;
    cudaMalloc(OUT(neighbour), 1000);
    cudaMalloc(OUT(workspace), 1000); // allocated
    cudaStream_t stream = begin_capture();
    LAUNCH(fill, stream, workspace, 1);
    cudaGraphExec_t executable = end_capture(stream);
    for (int i = 0; i < 2; i++) {
        if (i == 1 && !fixed)
            cudaFree(workspace);             // freed
        cudaGraphLaunch(executable, stream); // alarm use-after-free
    }
    finish(executable, stream);
    if (fixed)
        cudaFree(workspace);
    cudaFree(neighbour);
}

SCENARIO(memory_comes_and_goes_during_a_capture)
{
    // totals launches=1
    float *before, *during;
    cudaStream_t stream;
    cudaMalloc(OUT(before), 1000);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    cudaMalloc(OUT(during), 1000);
    LAUNCH(fill, stream, during, 1);
    cudaFree(before);
    cudaGraphExec_t executable = end_capture(stream);
    cudaGraphLaunch(executable, stream);
    finish(executable, stream);
    cudaFree(during);
}
