/* The stand-in's launches, and the limits on them. */
#include "tests/standins/cuda/standin.h"
#include "tests/standins/kernels.h"

enum { MOST_THREADS = 1024, MOST_SHARED_BYTES = 49152, PROCESSORS = 4, BLOCKS_ON_EACH = 2 };

CUresult fault;

/* STANDIN_FAULT in the environment gives faults another code. */
void run_kernel(const struct kernel_work *work)
{
    struct gpu_view gpu = {memory_reach_in_kernel, memory_of_variable(KIND_DEVICE)};
    if (kernels_run(work->function->name, work->arguments, gpu))
        return;
    const char *code = getenv("STANDIN_FAULT");
    fault = code ? (CUresult)strtol(code, NULL, 10) : CUDA_ERROR_ILLEGAL_ADDRESS;
}

struct kernel_work kernel_work_of(CUfunction function, void **arguments)
{
    struct kernel_work work = {function};
    for (int i = 0; i < MOST_ARGUMENTS && function->sizes[i]; i++)
        memcpy(&work.arguments[i], arguments[i], function->sizes[i]);
    return work;
}

static CUresult submit_kernel(CUstream stream, struct kernel_work work)
{
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_KERNEL, .kernel = work});
}

#define LAUNCH_PARAMETERS                                                                        \
    (CUfunction, kernel), (unsigned, grid_x), (unsigned, grid_y), (unsigned, grid_z),            \
        (unsigned, block_x), (unsigned, block_y), (unsigned, block_z), (unsigned, shared_bytes), \
        (CUstream, stream), (void **, arguments)

TWINS(cuLaunchKernel, _ptsz, LAUNCH_PARAMETERS, (void **, extra))
{
    if (!grid_x || (int)block_x > kernel->most_threads || shared_bytes > MOST_SHARED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    return submit_kernel(stream, kernel_work_of(kernel, arguments));
}

TWINS(cuLaunchCooperativeKernel, _ptsz, LAUNCH_PARAMETERS)
{
    if (grid_x * grid_y * grid_z > PROCESSORS * BLOCKS_ON_EACH)
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return cuLaunchKernel(ARGUMENTS(LAUNCH_PARAMETERS), NULL);
}

/* The driver's descriptions of a launch have fields of the same names. */
#define SHAPE(d)                                                                                 \
    (d)->gridDimX, (d)->gridDimY, (d)->gridDimZ, (d)->blockDimX, (d)->blockDimY, (d)->blockDimZ, \
        (d)->sharedMemBytes, (d)->hStream

TWINS(cuLaunchKernelEx, _ptsz, (const CUlaunchConfig *, config), (CUfunction, kernel),
      (void **, arguments), (void **, extra))
{
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
            config->attrs[i].value.cooperative)
            return cuLaunchCooperativeKernel(kernel, SHAPE(config), arguments);
    return cuLaunchKernel(kernel, SHAPE(config), arguments, extra);
}

/* Each kernel runs in the context of its stream. */
FUNCTION(cuLaunchCooperativeKernelMultiDevice, (CUDA_LAUNCH_PARAMS *, launches), (unsigned, count),
         (unsigned, flags))
{
    CUresult result = CUDA_SUCCESS;
    CUcontext callers = current_context();
    for (CUDA_LAUNCH_PARAMS *each = launches; each < launches + count && !result; each++) {
        cuCtxSetCurrent(each->hStream->context);
        result = cuLaunchCooperativeKernel(each->function, SHAPE(each), each->kernelParams);
    }
    cuCtxSetCurrent(callers);
    return result;
}

/* The oldest launches take their arguments from earlier calls, here for one kernel at a time. */
static struct kernel_work prepared;

FUNCTION(cuParamSetv, (CUfunction, kernel), (int, offset), (void *, bytes), (unsigned, size))
{
    if (offset + size > sizeof prepared.arguments)
        return CUDA_ERROR_INVALID_VALUE;
    prepared.function = kernel;
    memcpy((char *)prepared.arguments + offset, bytes, size);
    return CUDA_SUCCESS;
}

FUNCTION(cuLaunchGridAsync, (CUfunction, kernel), (int, width), (int, height), (CUstream, stream))
{
    return kernel == prepared.function ? submit_kernel(stream, prepared) : CUDA_ERROR_INVALID_VALUE;
}

FUNCTION(cuLaunchGrid, (CUfunction, kernel), (int, width), (int, height))
{
    return cuLaunchGridAsync(kernel, width, height, NULL);
}

FUNCTION(cuLaunch, (CUfunction, kernel))
{
    return cuLaunchGrid(kernel, 1, 1);
}

FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, blocks), (CUfunction, kernel),
         (int, threads), (size_t, shared_bytes))
{
    *blocks = BLOCKS_ON_EACH;
    return CUDA_SUCCESS;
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
    if (attribute == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
        *value = getenv("STANDIN_HMM") != NULL;
    else
        *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? PROCESSORS : MOST_THREADS;
    return CUDA_SUCCESS;
}
