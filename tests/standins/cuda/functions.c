/* What the stand-in says of kernels and devices. Each getter refuses the other kind of handle. */
#include "tests/standins/cuda/standin.h"

enum { MOST_THREADS = 1024, REGISTERS = 32, SHARED_ON_EACH = 228 << 10, OPT_IN_SHARED = 227 << 10 };

static bool is_function(CUfunction handle)
{
    return handle && !handle->library;
}

static bool is_kernel(CUkernel handle)
{
    return handle && ((CUfunction)handle)->library;
}

CUfunction function_of(CUfunction handle)
{
    CUfunction function = is_function(handle) ? handle : NULL;
    if (!function)
        cuKernelGetFunction(&function, (CUkernel)handle);
    return function;
}

int most_shared_bytes(CUfunction function)
{
    return function->code ? function->most_shared_bytes : DEFAULT_SHARED_BYTES;
}

#define GETTER(name, type, handle_type, is_right, member)  \
    FUNCTION(name, (type *, value), (handle_type, handle)) \
    {                                                      \
        if (!is_right(handle))                             \
            return CUDA_ERROR_INVALID_HANDLE;              \
        *value = ((CUfunction)handle)->member;             \
        return CUDA_SUCCESS;                               \
    }

GETTER(cuFuncGetName, const char *, CUfunction, is_function, name)
GETTER(cuFuncGetModule, CUmodule, CUfunction, is_function, module)
GETTER(cuKernelGetName, const char *, CUkernel, is_kernel, name)
GETTER(cuKernelGetLibrary, CUlibrary, CUkernel, is_kernel, library)

FUNCTION(cuFuncGetParamInfo, (CUfunction, function), (size_t, index), (size_t *, offset),
         (size_t *, size))
{
    if (!is_function(function))
        return CUDA_ERROR_INVALID_HANDLE;
    struct ptx_parameter parameter = {index * sizeof(uint64_t)};
    if (function->code && index < function->code->parameter_count)
        parameter = function->code->parameters[index];
    else if (index < MOST_ARGUMENTS)
        parameter.size = function->sizes[index];
    *offset = parameter.offset;
    if (size)
        *size = parameter.size;
    return parameter.size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static int attribute_of(CUfunction function, CUfunction_attribute attribute)
{
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return function->most_threads;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return most_shared_bytes(function);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return function->code ? (int)function->code->shared_bytes : 0;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return function->code ? (int)function->code->local_bytes : 0;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        return REGISTERS;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return 90;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        return CU_SHAREDMEM_CARVEOUT_DEFAULT;
    default:
        return 0;
    }
}

FUNCTION(cuFuncGetAttribute, (int *, value), (CUfunction_attribute, attribute),
         (CUfunction, function))
{
    if (!is_function(function))
        return CUDA_ERROR_INVALID_HANDLE;
    *value = attribute_of(function, attribute);
    return CUDA_SUCCESS;
}

/* It keeps only the limit on dynamic shared memory. */
FUNCTION(cuFuncSetAttribute, (CUfunction, function), (CUfunction_attribute, attribute),
         (int, value))
{
    if (!is_function(function) || !function->code)
        return CUDA_ERROR_INVALID_HANDLE;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return CUDA_SUCCESS;
    if (value < 0 || value + function->code->shared_bytes > OPT_IN_SHARED)
        return CUDA_ERROR_INVALID_VALUE;
    function->most_shared_bytes = value;
    return CUDA_SUCCESS;
}

/* These three are about the kernel's function in the current context, whatever the device. */
#define FUNCTION_IN_CONTEXT (is_kernel(kernel) ? function_of((CUfunction)kernel) : NULL)

FUNCTION(cuKernelGetParamInfo, (CUkernel, kernel), (size_t, index), (size_t *, offset),
         (size_t *, size))
{
    return cuFuncGetParamInfo(FUNCTION_IN_CONTEXT, index, offset, size);
}

FUNCTION(cuKernelGetAttribute, (int *, value), (CUfunction_attribute, attribute),
         (CUkernel, kernel), (CUdevice, device))
{
    return cuFuncGetAttribute(value, attribute, FUNCTION_IN_CONTEXT);
}

FUNCTION(cuKernelSetAttribute, (CUfunction_attribute, attribute), (int, value), (CUkernel, kernel),
         (CUdevice, device))
{
    return cuFuncSetAttribute(FUNCTION_IN_CONTEXT, attribute, value);
}

int resident_blocks(CUfunction function, size_t shared_bytes)
{
    size_t needed = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + shared_bytes;
    int fitting = (int)(SHARED_ON_EACH / (needed + SHARED_ON_EACH - OPT_IN_SHARED));
    return fitting < BLOCKS_ON_EACH ? fitting : BLOCKS_ON_EACH;
}

FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, blocks), (CUfunction, handle),
         (int, threads), (size_t, shared_bytes))
{
    CUfunction function = function_of(handle);
    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    bool can_run =
        threads <= function->most_threads && shared_bytes <= (size_t)most_shared_bytes(function);
    *blocks = can_run ? resident_blocks(function, shared_bytes) : 0;
    return CUDA_SUCCESS;
}

/* STANDIN_HMM in the environment lets kernels use pageable memory. */
FUNCTION(cuDeviceGetAttribute, (int *, value), (CUdevice_attribute, attribute), (CUdevice, device))
{
    const int known[][2] = {
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, getenv("STANDIN_HMM") != NULL},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, PROCESSORS},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, MOST_BLOCK_DEPTH},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, UINT16_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, UINT16_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, BLOCKS_ON_EACH * MOST_THREADS},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 1 << 16},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 1 << 16},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, DEFAULT_SHARED_BYTES},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, OPT_IN_SHARED},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, SHARED_ON_EACH},
    };
    *value = MOST_THREADS; /* for the other limits, and a yes to every other question */
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i][0] == (int)attribute)
            *value = known[i][1];
    return CUDA_SUCCESS;
}
