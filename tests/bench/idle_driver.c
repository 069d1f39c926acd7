/* A libcuda.so.1 that does nothing, so that all that is left to measure is spacesan. */
#define __CUDA_API_VERSION_INTERNAL
#include "tests/bench/idle.h"

#include <cuda.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static CUresult fresh(void *out, size_t size)
{
    static _Atomic uintptr_t next = 1UL << 44;
    *(uintptr_t *)out = atomic_fetch_add(&next, size / 4096 * 4096 + 4096);
    return CUDA_SUCCESS;
}

#define IDLE(name, work, ...)  \
    CUresult name(__VA_ARGS__) \
    {                          \
        return work;           \
    }

IDLE(cuDeviceGetCount, (*count = 1, 0), int *count)
IDLE(cuCtxGetDevice, (*device = 0), CUdevice *device)
IDLE(cuMemAlloc_v2, fresh(address, size), CUdeviceptr *address, size_t size)
IDLE(cuMemFree_v2, 0, CUdeviceptr address)
IDLE(cuMemHostAlloc, (*address = malloc(size), 0), void **address, size_t size, unsigned flags)
IDLE(cuMemFreeHost, (free(address), 0), void *address)
IDLE(cuMemcpyDtoDAsync_v2, 0, CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
IDLE(cuStreamCreate, fresh(stream, 0), CUstream *stream, unsigned flags)
IDLE(cuStreamDestroy_v2, 0, CUstream stream)
IDLE(cuStreamSynchronize, 0, CUstream stream)
IDLE(cuEventCreate, fresh(event, 0), CUevent *event, unsigned flags)
IDLE(cuEventRecord, 0, CUevent event, CUstream stream)
IDLE(cuEventDestroy_v2, 0, CUevent event)
IDLE(cuLaunchKernel, 0, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, CUstream stream,
     void **arguments, void **extra)

IDLE(cuFuncGetName, asprintf((char **)name, "kernel_%p", (void *)function) < 0, const char **name,
     CUfunction function)
IDLE(cuFuncGetParamInfo,
     (*offset = 0, *size = (size_t)function % IDLE_KERNEL_STEP,
      index ? CUDA_ERROR_INVALID_VALUE : 0),
     CUfunction function, size_t index, size_t *offset, size_t *size)
