/* A pool that describes itself through NVTX's memory extension. */
#include "tests/scenarios/api.h"

#include <nvtx3/nvToolsExtMem.h>

#define HEADER(type) .extCompatID = NVTX_EXT_COMPATID_MEM, .structSize = sizeof(type)

static float *block, host[256];
static nvtxMemHeapHandle_t heap;

static void begin_heap(void)
{
    cudaMalloc(OUT(block), 4096);
    cudaMemset(block, 0, 4096);
    nvtxMemVirtualRangeDesc_t range = {4096, block};
    heap = nvtxMemHeapRegister(
        NULL, &(nvtxMemHeapDesc_t){HEADER(nvtxMemHeapDesc_t), .usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR,
                                   .type = NVTX_MEM_TYPE_VIRTUAL_ADDRESS, .typeSpecificDescSize = sizeof range,
                                   .typeSpecificDesc = &range, .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = "arena"});
}

static void end_heap(void)
{
    nvtxMemHeapUnregister(NULL, heap);
    cudaFree(block);
}

static nvtxMemRegionHandle_t make_region(float *start, size_t size)
{
    nvtxMemVirtualRangeDesc_t range = {size, start};
    nvtxMemRegionHandle_t handle = NULL;
    nvtxMemRegionsRegister(NULL, &(nvtxMemRegionsRegisterBatch_t){
                                     HEADER(nvtxMemRegionsRegisterBatch_t), .regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
                                     .heap = heap, .regionCount = 1, .regionDescElementSize = sizeof range,
                                     .regionDescElements = &range, .regionHandleElementsOut = &handle});
    return handle;
}

SCENARIO(nvtx_region_is_overrun)
{
    begin_heap();
    make_region(block + 64, 100); // allocated
    nvtxMemRegionNameDesc_t name = {NVTX_MEM_REGION_REF_TYPE_POINTER, NVTX_MESSAGE_TYPE_ASCII, {block + 64}, {"cells"}};
    nvtxMemVirtualRangeDesc_t larger = {104, block + 64};
    if (fixed)
        nvtxMemRegionsResize(NULL, &(nvtxMemRegionsResizeBatch_t){
                                       HEADER(nvtxMemRegionsResizeBatch_t), .regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
                                       .regionDescCount = 1, .regionDescElementSize = sizeof larger,
                                       .regionDescElements = &larger});
    nvtxMemRegionsName(NULL, &(nvtxMemRegionsNameBatch_t){HEADER(nvtxMemRegionsNameBatch_t), .regionCount = 1,
                                                          .regionElementSize = sizeof name, .regionElements = &name});
    cudaMemcpy(block + 64, host, 104, cudaMemcpyHostToDevice); // error out-of-bounds label=cells pool=arena
    end_heap();
}

SCENARIO(nvtx_region_is_stale)
{
    begin_heap();
    nvtxMemRegionRef_t region = {.handle = make_region(block + 64, 100)};
    nvtxMemRegionsUnregister(NULL, &(nvtxMemRegionsUnregisterBatch_t){HEADER(nvtxMemRegionsUnregisterBatch_t),
                                                                      .refType = NVTX_MEM_REGION_REF_TYPE_HANDLE,
                                                                      .refCount = 1, .refElementSize = sizeof region,
                                                                      .refElements = &region});
    if (fixed)
        nvtxMemHeapReset(NULL, heap);
    cudaMemcpy(block + 64, host, 100, cudaMemcpyHostToDevice); // error use-after-free
    end_heap();
}
