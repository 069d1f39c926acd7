/* What CUDA's calls wait for, and what they do not. */
#include "tests/scenarios/cuda_context.h"
#include "tests/scenarios/cuda_streams.h"

#include <cuda.h>

static float pageable[256];

#define POLL(query) while ((query) == CUDA_ERROR_NOT_READY)

SCENARIO(pageable_upload_is_still_in_flight)
{
    set_up(cudaStreamNonBlocking);
    cudaMemcpy(device, fixed ? pinned : pageable, 1024, cudaMemcpyHostToDevice); // earlier
    LAUNCH(fill, first, device, 1);                                              // warning stream-race reason=launch
    cudaDeviceSynchronize();
}

SCENARIO(pageable_upload_lies_between_the_work_of_blocking_streams)
{
    set_up(0);
    LAUNCH(fill, first, device, 1);
    cudaMemcpy(device, pageable, 1024, cudaMemcpyHostToDevice);
    LAUNCH(fill, second, device, 1);
    cudaDeviceSynchronize();
}

SCENARIO(copy_within_the_host_is_over_when_it_returns)
{
    // options mode=strict
    static float *target;
    set_up(0);
    cudaHostAlloc(OUT(target), 1024, 0);
    float *to = fixed ? target : device;
    cudaMemcpyAsync(to, pinned, 1024, cudaMemcpyDefault, first); // warning stream-race reason=changed
    pinned[0] = 1;
    cudaStreamSynchronize(first);
}

#if CUDA_VERSION >= 12010
SCENARIO(context_makes_its_copies_synchronous)
{
    static float *target;
    set_up(cudaStreamNonBlocking);
    cudaMalloc(OUT(target), 1024);
    cudaMemset(device, 0, 1024);
    if (fixed)
        REQUIRE(cuCtxSetFlags(CU_CTX_SYNC_MEMOPS) == CUDA_SUCCESS);
    cudaMemcpy(target, device, 1024, cudaMemcpyDeviceToDevice); // earlier
    LAUNCH(fill, first, target, 1);                             // warning stream-race
    cudaDeviceSynchronize();
}
#endif

SCENARIO(block_makes_its_copies_synchronous)
{
    unsigned is_on = fixed;
    set_up(cudaStreamNonBlocking);
    REQUIRE(cuPointerSetAttribute(&is_on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)device) == CUDA_SUCCESS);
    cudaMemcpy(device, pageable, 1024, cudaMemcpyHostToDevice); // earlier
    LAUNCH(fill, first, device, 1);                             // warning stream-race
    cudaDeviceSynchronize();
}

SCENARIO(plain_free_of_stream_ordered_memory_in_use)
{
    float *block;
    set_up(0);
    cudaMallocAsync(OUT(block), 1000, first);
    LAUNCH(fill, first, block, 0); // earlier
    if (fixed)
        cudaStreamSynchronize(first);
    cudaFree(block); // warning stream-race reason=pool-free
    cudaDeviceSynchronize();
}

SCENARIO(plain_free_of_stream_ordered_memory_waits_for_nothing)
{
    // options mode=strict
    float *block;
    set_up(cudaStreamNonBlocking);
    cudaMallocAsync(OUT(block), 1000, second);
    UPLOAD(first); // earlier
    REQUIRE(cudaFree(block) == cudaSuccess);
    LAUNCH(fill, fixed ? first : second, device, 1); // warning stream-race
    cudaDeviceSynchronize();
}

SCENARIO(wait_for_one_context_leaves_the_other_running)
{
    CUcontext primary, other;
    set_up(cudaStreamNonBlocking);
    cuCtxGetCurrent(&primary);
    other = create_context();
    cuCtxSetCurrent(primary);
    UPLOAD(first); // earlier
    cuCtxSetCurrent(fixed ? primary : other);
    cuCtxSynchronize();
    cuCtxSetCurrent(primary);
    LAUNCH(fill, second, device, 1); // warning stream-race
    cudaDeviceSynchronize();
    cuCtxDestroy(other);
}

SCENARIO(answer_to_a_query_orders_work)
{
    float time;
    set_up(cudaStreamNonBlocking);
    RACES_WITHOUT(POLL(cuStreamQuery(first)));                          // warning stream-race
    RACES_WITHOUT(POLL(cuEventQuery(recorded)));                        // warning stream-race
    RACES_WITHOUT(POLL(cuEventElapsedTime(&time, recorded, recorded))); // warning stream-race
}

SCENARIO(race_after_a_graph_with_an_event)
{
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    static cudaEvent_t event;
    set_up(cudaStreamNonBlocking);
    cudaEventCreate(&event);
    cuGraphCreate(&graph, 0);
    cuGraphAddEventRecordNode(&node, graph, NULL, 0, event);
    cuGraphInstantiateWithFlags(&executable, graph, 0);
    if (!fixed)
        cuGraphLaunch(executable, first);
    UPLOAD(first); // earlier
    if (fixed)
        cuGraphLaunch(executable, first);
    cudaStreamWaitEvent(second, event, 0);
    LAUNCH(fill, second, device, 1); // warning stream-race
    cudaDeviceSynchronize();
    cuGraphExecDestroy(executable);
    cuGraphDestroy(graph);
}

#if CUDA_VERSION >= 13000
SCENARIO(batch_reads_its_pageable_source_later)
{
    // options mode=strict
    set_up(0);
    CUdeviceptr to = (CUdeviceptr)device, from = (CUdeviceptr)pageable;
    size_t size = sizeof pageable, start = 0;
    CUmemcpyAttributes how;
    memset(&how, 0, sizeof how);
    how.srcAccessOrder = fixed ? CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL : CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    cuMemcpyBatchAsync(&to, &from, &size, 1, &how, &start, 1, first); // warning stream-race reason=changed-pageable
    pageable[200] = 1;
    cudaStreamSynchronize(first);
}
#endif

#ifdef __CUDACC__ /* the stand-in's kernels end before their launch returns */
static __global__ void await_host(volatile float *flag)
{
    long long deadline = clock64() + 20000000000LL;
    while (flag[0] == 0 && clock64() < deadline)
        continue;
    flag[1] = flag[0];
}

SCENARIO(kernel_waits_for_the_host_during_a_plain_free)
{
    static float *block, *neighbour;
    set_up(cudaStreamNonBlocking);
    pinned[0] = 0;
    cudaMallocAsync(OUT(block), 1000, second);
    cudaMallocAsync(OUT(neighbour), 1000, second); /* keeps the pool from shrinking, which would wait */
    cudaStreamSynchronize(second);
    await_host<<<1, 1, 0, first>>>(pinned);
    cudaFree(block);
    cudaStreamSynchronize(second);
    *(volatile float *)pinned = 1;
    cudaStreamSynchronize(first);
    REQUIRE(pinned[1] == 1);
}
#endif
