/* The stand-in's launches, and the limits on them. */
#include "tests/standins/cuda/standin.h"
#include "tests/standins/kernels.h"

enum { MOST_THREADS = 1024, MOST_SHARED_BYTES = 49152 };

CUresult fault;

/* STANDIN_FAULT in the environment gives faults another code. */
void run_kernel(const struct kernel_work *work)
{
    if (!kernels_run(work->function->name, work->arguments,
                     (struct gpu_view){memory_reach_in_kernel, memory_of_variable()}))
        fault = getenv("STANDIN_FAULT") ? (CUresult)strtol(getenv("STANDIN_FAULT"), NULL, 10)
                                        : CUDA_ERROR_ILLEGAL_ADDRESS;
}

TWINS(cuLaunchKernel, _ptsz, (CUfunction, kernel), (unsigned, grid_x), (unsigned, grid_y),
      (unsigned, grid_z), (unsigned, block_x), (unsigned, block_y), (unsigned, block_z),
      (unsigned, shared_bytes), (CUstream, stream), (void **, arguments), (void **, extra))
{
    struct kernel_work work = {kernel};
    if (!grid_x || (int)block_x > kernel->most_threads || shared_bytes > MOST_SHARED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    for (int i = 0; i < MOST_ARGUMENTS && kernel->sizes[i]; i++)
        memcpy(&work.arguments[i], arguments[i], kernel->sizes[i]);
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_KERNEL, .kernel = work});
}

FUNCTION(cuFuncGetName, (const char **, name), (CUfunction, kernel))
{
    *name = kernel->name;
    return CUDA_SUCCESS;
}

FUNCTION(cuFuncGetParamInfo, (CUfunction, kernel), (size_t, index), (size_t *, offset),
         (size_t *, size))
{
    *offset = index * sizeof(uint64_t);
    *size = index < MOST_ARGUMENTS ? kernel->sizes[index] : 0;
    return *size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

FUNCTION(cuFuncGetAttribute, (int *, value), (CUfunction_attribute, attribute),
         (CUfunction, kernel))
{
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? kernel->most_threads
                                                                  : MOST_SHARED_BYTES;
    return CUDA_SUCCESS;
}

/* STANDIN_HMM in the environment lets kernels use pageable memory. */
FUNCTION(cuDeviceGetAttribute, (int *, value), (CUdevice_attribute, attribute), (CUdevice, device))
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS ? getenv("STANDIN_HMM") != NULL
                                                                     : MOST_THREADS;
    return CUDA_SUCCESS;
}
