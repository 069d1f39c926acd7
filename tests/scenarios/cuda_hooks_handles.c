/* The hooks that create and destroy handles and contexts. See cuda_hooks.h. */
#include "tests/scenarios/cuda_hooks.h"

/* Makes a `handle` twice, since one that is left over is no error. The corrected run destroys it. */
#define LEAKS_WITHOUT(destroy, type, create) \
    for (int i = 0; i < 2; i++) {            \
        type handle;                         \
        SUCCEEDS(create);                    \
        if (fixed)                           \
            SUCCEEDS(destroy(handle));       \
    }

SCENARIO(each_kind_of_handle_is_leaked)
{
    CUipcEventHandle event = {0};
    CUDA_ARRAY_DESCRIPTOR shape = {16, 16, CU_AD_FORMAT_FLOAT, 1};
    CUDA_RESOURCE_DESC viewed = {CU_RESOURCE_TYPE_ARRAY};
    CUgraph graph;
    cuArrayCreate_v2(&viewed.res.array.hArray, &shape);
    cuGraphCreate(&graph, 0);
    LEAKS_WITHOUT(cuStreamDestroy, CUstream, cuStreamCreateWithPriority(&handle, 0, 0)) // error resource-leak count=2
    LEAKS_WITHOUT(cuEventDestroy, CUevent, cuIpcOpenEventHandle(&handle, event)) // error resource-leak type=event
    LEAKS_WITHOUT(cuArrayDestroy, CUarray, cuArrayCreate_v2(&handle, &shape))    // error resource-leak bytes=2048
    LEAKS_WITHOUT(cuGraphDestroy, CUgraph, cuGraphClone(&handle, graph))         // error resource-leak type=graph
    LEAKS_WITHOUT(cuSurfObjectDestroy, CUsurfObject, cuSurfObjectCreate(&handle, &viewed)) // error resource-leak
    cuGraphDestroy(graph);
    cuArrayDestroy(viewed.res.array.hArray);
}

SCENARIO(imported_pools_are_leaked)
{
    for (int i = 0; i < 2; i++) {
        CUmemoryPool pool;
        CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
        cuMemPoolImportFromShareableHandle(&pool, NULL, type, 0); // error resource-leak count=2
        if (fixed)
            cuMemPoolDestroy(pool);
    }
}

/* Loses a block, which the call then takes along with its context. */
#define HIDES_A_LEAK(call)          \
    do {                            \
        CUdeviceptr block;          \
        cuMemAlloc_v2(&block, 100); \
        if (fixed)                  \
            cuMemFree_v2(block);    \
        block = 0;                  \
        SUCCEEDS(call);             \
    } while (0)

SCENARIO(each_old_end_of_a_context_hides_a_leak)
{
    CUcontext context;
    HIDES_A_LEAK(cuDevicePrimaryCtxRelease(0)); // error leak reason=reset
    cudaSetDevice(0);
    HIDES_A_LEAK(cuDevicePrimaryCtxReset(0)); // error leak reason=reset
    cuCtxCreate_v2(&context, 0, 0);
    HIDES_A_LEAK(cuCtxDestroy(context)); // error leak reason=reset
}

SCENARIO(peer_access_is_disabled_too_early)
{
    CUcontext peer;
    CUdeviceptr block = new_block(400);
    cuCtxGetCurrent(&peer);
    cudaSetDevice(1);
    cuCtxEnablePeerAccess(peer, 0);
    if (!fixed)
        cuCtxDisablePeerAccess(peer);
    LAUNCH(fill, NULL, (float *)block, 0); // alarm wrong-device
    cudaDeviceSynchronize();
    if (fixed)
        SUCCEEDS(cuCtxDisablePeerAccess(peer));
    cuMemFree_v2(block);
}

SCENARIO(each_resolver_hands_out_hooks)
{
    __typeof__(&cuMemsetD8_v2) from_first, from_second;
    CUdeviceptr block = new_block(100);
    cuGetProcAddress("cuMemsetD8", (void **)&from_first, 11080, 0);
    cuGetProcAddress_v2("cuMemsetD8", (void **)&from_second, 12000, 0, NULL);
    from_first(block, 0, 100 + !fixed);  // error out-of-bounds excess=1
    from_second(block, 0, 100 + !fixed); // error out-of-bounds excess=1
    cuMemFree_v2(block);
}
