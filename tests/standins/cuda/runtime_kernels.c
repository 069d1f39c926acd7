/* The calls of the runtime that only programs from nvcc need. */
#include "tests/standins/cuda/runtime.h"

#include <stdio.h>

cudaError_t cudaGetDevice(int *device)
{
    *device = cudart_device;
    return cudaSuccess;
}

const char *cudaGetErrorName(cudaError_t error)
{
    static _Thread_local char name[32];
    snprintf(name, sizeof name, "error %d", error);
    return error ? name : "no error";
}

const char *cudaGetErrorString(cudaError_t error)
{
    return cudaGetErrorName(error);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    CUdeviceptr address = 0;
    cudaError_t error = __cudart_variable(symbol, &address, NULL);
    return error ? error : cudaMemcpy(to, (void *)(address + offset), size, kind);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    return __cudart_variable(symbol, &(CUdeviceptr){0}, size);
}

static int __cudart_attribute(CUfunction_attribute name, const void *function)
{
    int value = 0;
    (void)CALL(cuKernelGetAttribute, , &value, name, (CUkernel)__cudart_kernel(function),
               cudart_device);
    return value;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *all, const void *function)
{
#define ASK(name) __cudart_attribute(CU_FUNC_ATTRIBUTE_##name, function)
    *all = (struct cudaFuncAttributes){.sharedSizeBytes = ASK(SHARED_SIZE_BYTES),
                                       .localSizeBytes = ASK(LOCAL_SIZE_BYTES),
                                       .maxThreadsPerBlock = ASK(MAX_THREADS_PER_BLOCK),
                                       .numRegs = ASK(NUM_REGS),
                                       .ptxVersion = ASK(PTX_VERSION),
                                       .binaryVersion = ASK(BINARY_VERSION),
                                       .maxDynamicSharedSizeBytes =
                                           ASK(MAX_DYNAMIC_SHARED_SIZE_BYTES)};
    return all->maxThreadsPerBlock ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

static int __cudart_limit(CUdevice_attribute name, int device)
{
    int value = 0;
    (void)CALL(cuDeviceGetAttribute, , &value, name, device);
    return value;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *all, int device)
{
#define LIMIT(name) __cudart_limit(CU_DEVICE_ATTRIBUTE_##name, device)
    *all = (struct cudaDeviceProp){
        .major = LIMIT(COMPUTE_CAPABILITY_MAJOR),
        .minor = LIMIT(COMPUTE_CAPABILITY_MINOR),
        .warpSize = LIMIT(WARP_SIZE),
        .multiProcessorCount = LIMIT(MULTIPROCESSOR_COUNT),
        .maxThreadsPerBlock = LIMIT(MAX_THREADS_PER_BLOCK),
        .maxThreadsPerMultiProcessor = LIMIT(MAX_THREADS_PER_MULTIPROCESSOR),
        .maxGridSize = {LIMIT(MAX_GRID_DIM_X), LIMIT(MAX_GRID_DIM_Y), LIMIT(MAX_GRID_DIM_Z)},
        .sharedMemPerBlock = LIMIT(MAX_SHARED_MEMORY_PER_BLOCK),
        .sharedMemPerBlockOptin = LIMIT(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .managedMemory = true,
        .cooperativeLaunch = true};
    return CALL(cuDeviceGetName, , all->name, sizeof all->name, device);
}

static CUDA_KERNEL_NODE_PARAMS_v2 __cudart_node(const struct cudaKernelNodeParams *node)
{
    return (CUDA_KERNEL_NODE_PARAMS_v2){
        NULL,        SHAPE(node->gridDim, node->blockDim), node->sharedMemBytes, node->kernelParams,
        node->extra, (CUkernel)__cudart_kernel(node->func)};
}

#define NODE(what)                 \
    (CUDA_KERNEL_NODE_PARAMS_v2[]) \
    {                              \
        __cudart_node(what)        \
    }

/* clang-format off */
PLAIN(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr name, int device),
      cuDeviceGetAttribute, , value, (CUdevice_attribute)name, device)
PLAIN(cudaMemGetInfo, (size_t *available, size_t *total), cuMemGetInfo, _v2, available, total)
PLAIN(cudaMallocHost, (void **at, size_t size), cuMemHostAlloc, , at, size, 0)
PLAIN(cudaHostGetDevicePointer, (void **at, void *host, unsigned flags),
      cuMemHostGetDevicePointer, _v2, RESULT(at), host, flags)
PLAIN(cudaStreamCreate, (cudaStream_t *stream), cuStreamCreate, , stream, 0)
PLAIN(cudaStreamQuery, (cudaStream_t stream), cuStreamQuery, , stream)
PLAIN(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags), cuEventCreate, , event, flags)
PLAIN(cudaEventQuery, (cudaEvent_t event), cuEventQuery, , event)
PLAIN(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
      cuEventElapsedTime, , milliseconds, start, end)
PLAIN(cudaFuncSetAttribute, (const void *function, enum cudaFuncAttribute name, int value),
      cuKernelSetAttribute, , (CUfunction_attribute)name, value, (CUkernel)__cudart_kernel(function), cudart_device)
PLAIN(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
      (int *blocks, const void *function, int threads, size_t shared, unsigned flags),
      cuOccupancyMaxActiveBlocksPerMultiprocessor, , blocks, __cudart_kernel(function), threads, shared)
PLAIN(cudaLaunchCooperativeKernel, (const void *function, dim3 grid, dim3 block, void **arguments,
                                    size_t shared, cudaStream_t stream),
      cuLaunchCooperativeKernel, , __cudart_kernel(function), SHAPE(grid, block), shared, stream, arguments)
PLAIN(cudaLaunchKernelExC, (const cudaLaunchConfig_t *how, const void *function, void **arguments),
      cuLaunchKernelEx, , &(CUlaunchConfig){SHAPE(how->gridDim, how->blockDim), how->dynamicSmemBytes,
                                            how->stream, (CUlaunchAttribute *)how->attrs, how->numAttrs},
      __cudart_kernel(function), arguments, NULL)
PLAIN(cudaGraphCreate, (cudaGraph_t *graph, unsigned flags), cuGraphCreate, , graph, flags)
PLAIN(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
      cuGraphGetNodes, , graph, nodes, count)
PLAIN(cudaGraphAddKernelNode, (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                               size_t count, const struct cudaKernelNodeParams *what),
      cuGraphAddKernelNode, _v2, node, graph, after, count, NODE(what))
PLAIN(cudaGraphKernelNodeSetParams, (cudaGraphNode_t node, const struct cudaKernelNodeParams *what),
      cuGraphKernelNodeSetParams, _v2, node, NODE(what))
PLAIN(cudaGraphInstantiate, (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags),
      cuGraphInstantiateWithFlags, , executable, graph, flags)
PLAIN(cudaGraphExecKernelNodeSetParams, (cudaGraphExec_t executable, cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *what),
      cuGraphExecKernelNodeSetParams, _v2, executable, node, NODE(what))
PLAIN(cudaGraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *verdict),
      cuGraphExecUpdate, _v2, executable, graph, (CUgraphExecUpdateResultInfo *)verdict)
/* clang-format on */
