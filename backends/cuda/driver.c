/* Finds the driver's functions, reads its results, and asks it the simplest questions. */
#include "backends/cuda/driver.h"

#include "core/base/compiler.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "shim/loader/lookup.h"

static CUresult not_found(void)
{
    return CUDA_ERROR_NOT_FOUND;
}

void *cuda_find_function(const char *name)
{
    void *function = lookup_in_loaded("libcuda.so.1", name);
    return function ? function : (void *)not_found;
}

static const char *fault_name(CUresult result)
{
    enum { TENSOR_MEMORY_LEAK = 721 }; /* from CUDA 12.8 */
    switch ((int)result) {
    case TENSOR_MEMORY_LEAK:
        return "tensor memory that it left allocated";
    case CUDA_ERROR_ILLEGAL_ADDRESS:
        return "an illegal address";
    case CUDA_ERROR_MISALIGNED_ADDRESS:
        return "a misaligned address";
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        return "an address in the wrong space";
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
        return "an illegal instruction";
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
        return "a stack overflow";
    case CUDA_ERROR_LAUNCH_FAILED:
        return "a trap or another failure";
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return "a timeout";
    case CUDA_ERROR_ASSERT:
        return "a failed assertion";
    default:
        return NULL;
    }
}

HOT enum outcome cuda_outcome(struct call *call, CUresult result)
{
    switch (result) {
    case CUDA_SUCCESS:
        return OUTCOME_DONE;
    case CUDA_ERROR_INVALID_VALUE:
        return OUTCOME_REFUSED;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return OUTCOME_NO_MEMORY;
    case CUDA_ERROR_DEINITIALIZED:
        return OUTCOME_SHUT_DOWN;
    default:
        if (!fault_name(result))
            return OUTCOME_FAILED;
        call->fault = fault_name(result);
        call->fault_is_access = result == CUDA_ERROR_ILLEGAL_ADDRESS;
        return OUTCOME_DEVICE_FAULT;
    }
}

uintptr_t cuda_current_context(void)
{
    CUcontext context = NULL;
    DRIVER(cuCtxGetCurrent)(&context);
    return (uintptr_t)context;
}

int cuda_current_device(void)
{
    CUdevice device = NO_DEVICE;
    DRIVER(cuCtxGetDevice)(&device);
    return device;
}

int cuda_device_of(CUcontext context)
{
    if (!context || DRIVER(cuCtxPushCurrent_v2)(context) != CUDA_SUCCESS)
        return context ? NO_DEVICE : cuda_current_device();
    int device = cuda_current_device();
    DRIVER(cuCtxPopCurrent_v2)(&context);
    return device;
}

struct place cuda_place_of_location(CUmemLocation location)
{
    return place_of(location.type == CU_MEM_LOCATION_TYPE_DEVICE ? SPACE_DEVICE : SPACE_PINNED,
                    location.id);
}

int cuda_attribute(CUdevice_attribute name, int device)
{
    int value = 0;
    DRIVER(cuDeviceGetAttribute)(&value, name, device);
    return value;
}

int cuda_function_attribute(CUfunction function, CUfunction_attribute name)
{
    int value = 0;
    DRIVER(cuFuncGetAttribute)(&value, name, function);
    return value;
}

CUfunction cuda_function_of(uintptr_t handle)
{
    CUfunction function = (CUfunction)handle;
    if (cuda_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK))
        return function;
    return DRIVER(cuKernelGetFunction)(&function, (CUkernel)handle) == CUDA_SUCCESS ? function
                                                                                    : NULL;
}
