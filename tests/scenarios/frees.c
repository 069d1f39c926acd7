/* Bad frees. */
#include "tests/scenarios/api.h"

SCENARIO(double_free)
{
    char *block;
    cudaMalloc(OUT(block), 3003); // allocated
    if (!fixed)
        cudaFree(block); // freed
    cudaFree(block);     // error double-free bytes=3003
}

SCENARIO(free_of_interior_pointer)
{
    char *block;
    cudaMalloc(OUT(block), 4096);         // allocated
    cudaFree(fixed ? block : block + 64); // error invalid-free reason=interior
}

SCENARIO(free_of_host_memory)
{
    char *block, *host = (char *)malloc(100);
    cudaMalloc(OUT(block), 100);
    if (!fixed)
        cudaFree(host); // error invalid-free reason=unknown
    cudaFree(block);
    free(host);
}

SCENARIO(free_of_null_and_of_reused_addresses)
{
    // totals allocations=20 frees=20
    // peak device0=1000
    for (int i = 0; i < 20; i++) {
        char *block;
        cudaMalloc(OUT(block), 1000);
        cudaFree(block);
        cudaFree(NULL);
    }
}

SCENARIO(out_of_memory)
{
    void *held, *grid = NULL;
    cudaMalloc(&held, 1 << 20);
    cudaMalloc(&grid, (size_t)1 << (fixed ? 10 : 44)); // warning out-of-memory held=1048576
    cudaFree(grid);
    cudaFree(held);
}

#ifdef HAS_CUDA_API

SCENARIO(pinned_memory_given_to_the_device_free)
{
    void *staging;
    cudaHostAlloc(&staging, 5005, 0); // allocated
    if (fixed)
        cudaFreeHost(staging);
    else
        cudaFree(staging); // error mismatched-free bytes=5005
}

SCENARIO(device_memory_given_to_the_pinned_free)
{
    void *block;
    cudaMalloc(&block, 600);
    if (fixed)
        cudaFree(block);
    else
        cudaFreeHost(block); // error mismatched-free
}

SCENARIO(registered_memory_unregistered_twice)
{
    void *host = aligned_alloc(65536, 65536);
    cudaHostRegister(host, 65536, 0); // allocated
    cudaHostUnregister(host);         // freed
    if (!fixed)
        cudaHostUnregister(host); // error double-free
    free(host);
}

SCENARIO(stream_ordered_double_free)
{
    void *block;
    cudaMallocAsync(&block, 1000, 0);
    cudaFreeAsync(block, 0); // freed
    if (!fixed)
        cudaFreeAsync(block, 0); // error double-free
    cudaDeviceSynchronize();
}

SCENARIO(free_after_reset)
{
    static void *block;
    cudaMalloc(&block, 1000);
    if (!fixed)
        cudaDeviceReset(); // freed
    cudaFree(block);       // error invalid-free reason=reset
}

#ifndef __HIPCC__ /* whose reset takes the pools too */

SCENARIO(stream_ordered_memory_survives_a_reset)
{
    void *block;
    cudaMallocAsync(&block, 1000, 0);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    REQUIRE(cudaFree(block) == cudaSuccess);
}

#endif
#endif

/* Without a quarantine, the addresses of a guarded block are free for the next one at once. */
SCENARIO(blocks_of_changing_sizes_come_and_go)
{
    // options quarantine=0
    for (size_t turn = 0; turn < 60; turn++) {
        char *block = NULL;
        cudaMalloc(OUT(block), 1000 + turn % 3 * 4096);
        REQUIRE(block);
        cudaFree(block);
    }
}
