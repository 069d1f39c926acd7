/*
 * The scenarios of cuda_hooks_*.c call, over the stand-in, the hooked functions that no others do.
 * Each line shows what one hook is for. They name a function as the driver exports it, so
 * cuCtxDestroy is the first version here, and cuCtxDestroy_v2 the second.
 */
#pragma once

#define __CUDA_API_VERSION_INTERNAL
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>

#include "tests/scenarios/api.h"

/* These are hooked even where the header is too old to declare them. */
#if CUDA_VERSION < 12030
typedef void CUgraphEdgeData;
#endif
#if CUDA_VERSION < 12050
typedef void CUctxCreateParams;
#endif
#if CUDA_VERSION < 12080
typedef void CUmemcpyAttributes;
#endif
#if CUDA_VERSION < 13000
CUresult cuCtxCreate_v4(CUcontext *, CUctxCreateParams *, unsigned, CUdevice);
CUresult cuCtxSynchronize_v2(CUcontext);
CUresult cuEventElapsedTime_v2(float *, CUevent, CUevent);
CUresult cuMemcpyBatchAsync(CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t,
                            size_t *, CUstream);
CUresult cuMemcpyBatchAsync_v2(CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t,
                               CUstream);
CUresult cuMemPrefetchAsync_v2(CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream);
CUresult cuMemPrefetchBatchAsync(CUdeviceptr *, size_t *, size_t, CUmemLocation *, size_t *, size_t, unsigned long long,
                                 CUstream);
CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr *, size_t *, size_t, CUmemLocation *, size_t *, size_t,
                                           unsigned long long, CUstream);
CUresult cuStreamBeginCaptureToGraph(CUstream, CUgraph, const CUgraphNode *, const CUgraphEdgeData *, size_t,
                                     CUstreamCaptureMode);
#endif
#if CUDA_VERSION < 13020
CUresult cuLaunchHostFunc_v2(CUstream, CUhostFn, void *, unsigned);
#endif
#if CUDA_VERSION >= 12080 && CUDA_VERSION < 13020
CUresult cuMemcpy3DBatchAsync_v2(size_t, CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream);
CUresult cuMemcpy3DWithAttributesAsync(CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream);
#endif

#define SUCCEEDS(call) REQUIRE((call) == CUDA_SUCCESS)

#define FILL ((CUfunction)&fill_function)
#define FILL_ARGUMENTS(block) fill_arguments((float *)(block), 1)

static inline CUdeviceptr new_block(size_t size)
{
    CUdeviceptr block = 0;
    cuMemAlloc_v2(&block, size);
    return block;
}

/* Downloads the first word of a new `block`, which these statements write in the corrected run. */
#define UNWRITTEN_WITHOUT(...)                          \
    do {                                                \
        CUdeviceptr block = 0;                          \
        cuMemAllocAsync(&block, 100, NULL);             \
        if (fixed) {                                    \
            __VA_ARGS__;                                \
        }                                               \
        cuMemcpyDtoH_v2(&(int){0}, block, sizeof(int)); \
        cuMemFreeAsync(block, NULL);                    \
    } while (0)
