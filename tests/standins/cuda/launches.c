/* The stand-in's launches, and the limits on them. */
#include "tests/standins/cuda/standin.h"
#include "tests/standins/kernels.h"

CUresult fault;

/* STANDIN_FAULT in the environment gives the faults of made-up kernels another code. */
void run_kernel(const struct kernel_work *work)
{
    struct gpu_view gpu = {memory_reach_in_kernel, memory_of_variable(KIND_DEVICE)};
    if (work->function->code) {
        CUresult result = module_run(work->function, &work->launch);
        fault = result ? result : fault;
    } else if (!kernels_run(work->function->name, work->arguments, gpu)) {
        const char *code = getenv("STANDIN_FAULT");
        fault = code ? (CUresult)strtol(code, NULL, 10) : CUDA_ERROR_ILLEGAL_ADDRESS;
    }
}

static bool fits(CUfunction function, const struct ptx_launch *shape)
{
    const unsigned *grid = shape->grid, *block = shape->block;
    uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
    return grid[0] - 1 < INT32_MAX && grid[1] - 1 < UINT16_MAX && grid[2] - 1 < UINT16_MAX &&
           threads - 1 < (uint64_t)function->most_threads && block[2] <= MOST_BLOCK_DEPTH &&
           shape->shared_bytes <= (unsigned)most_shared_bytes(function);
}

/* Returns false unless the arguments are given in exactly one of the two ways, and in full. */
static bool pack(struct kernel_work *work, void **arguments, void **extra)
{
    const struct ptx_kernel *code = work->function->code;
    const char *buffer = NULL;
    size_t size = 0;
    for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2)
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = *(const size_t *)extra[1];
    if (code->parameter_count && (arguments ? !!buffer : !buffer || size < code->argument_bytes))
        return false;
    work->pointers = calloc(1, code->parameter_count * sizeof(void *) + code->argument_bytes + 1);
    work->launch.arguments = (char *)(work->pointers + code->parameter_count);
    for (size_t i = 0; i < code->parameter_count; i++) {
        struct ptx_parameter at = code->parameters[i];
        work->pointers[i] = memcpy(work->launch.arguments + at.offset,
                                   arguments ? arguments[i] : buffer + at.offset, at.size);
    }
    return true;
}

struct kernel_work kernel_work_of(CUfunction handle, struct ptx_launch shape, void **arguments,
                                  void **extra)
{
    CUfunction function = function_of(handle);
    if (!function || !fits(function, &shape))
        return (struct kernel_work){0};
    struct kernel_work work = {function, function == handle ? NULL : (CUkernel)handle, shape};
    for (int i = 0; i < MOST_ARGUMENTS && function->sizes[i]; i++)
        memcpy(&work.arguments[i], arguments[i], function->sizes[i]);
    if (function->code && !pack(&work, arguments, extra))
        work.function = NULL;
    return work;
}

static CUresult submit_kernel(CUstream stream, struct kernel_work work)
{
    if (!work.function)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult result =
        submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_KERNEL, .kernel = work});
    if (work.pointers && !is_capturing(stream))
        free(work.pointers);
    return result;
}

#define LAUNCH_PARAMETERS                                                                        \
    (CUfunction, kernel), (unsigned, grid_x), (unsigned, grid_y), (unsigned, grid_z),            \
        (unsigned, block_x), (unsigned, block_y), (unsigned, block_z), (unsigned, shared_bytes), \
        (CUstream, stream), (void **, arguments)

#define LAUNCH(is_cooperative)                                                              \
    (struct ptx_launch)                                                                     \
    {                                                                                       \
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, is_cooperative \
    }

TWINS(cuLaunchKernel, _ptsz, LAUNCH_PARAMETERS, (void **, extra))
{
    return submit_kernel(stream, kernel_work_of(kernel, LAUNCH(false), arguments, extra));
}

TWINS(cuLaunchCooperativeKernel, _ptsz, LAUNCH_PARAMETERS)
{
    CUfunction function = function_of(kernel);
    if (function &&
        (int)(grid_x * grid_y * grid_z) > PROCESSORS * resident_blocks(function, shared_bytes))
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return submit_kernel(stream, kernel_work_of(kernel, LAUNCH(true), arguments, NULL));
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
