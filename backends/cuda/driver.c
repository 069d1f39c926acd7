/* The CUDA back end's table, and its own questions to the driver. */
#include "backends/cuda/driver.h"

#include "shim/lookup.h"

#include <dlfcn.h>

static CUresult not_found(void)
{
    return CUDA_ERROR_NOT_FOUND;
}

void *cuda_find_function(const char *name)
{
    void *function = lookup_in_loaded("libcuda.so.1", name);
    if (function)
        return function;
    dlerror();
    return not_found;
}

enum outcome cuda_outcome(CUresult result)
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
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
        return OUTCOME_DEVICE_FAULT;
    default:
        return OUTCOME_FAILED;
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

static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    (void)call;
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0, managed = 0;
    int device = NO_DEVICE;
    void *answers[] = {&type, &managed, &device, &location->start, &location->size};
    if (DRIVER(cuPointerGetAttributes)(5, asked, answers, address) != CUDA_SUCCESS)
        return RUNTIME_UNSURE;
    if (!type)
        return RUNTIME_DISOWNS_IT;
    enum space space = type == CU_MEMORYTYPE_HOST ? SPACE_PINNED : SPACE_DEVICE;
    location->place = place_of(managed ? SPACE_MANAGED : space, device);
    return RUNTIME_OWNS_IT;
}

struct place cuda_place_of_address(CUdeviceptr address)
{
    struct location location;
    if (address && locate(NULL, address, &location) == RUNTIME_OWNS_IT)
        return location.place;
    return place_of(SPACE_DEVICE, cuda_current_device());
}

struct place cuda_place_of_location(CUmemLocation location)
{
    return place_of(location.type == CU_MEM_LOCATION_TYPE_DEVICE ? SPACE_DEVICE : SPACE_PINNED,
                    location.id);
}

const struct backend cuda_backend = {
    .name = "cuda",
    .runtime_modules =
        (const char *const[]){"libcuda.so", "libcudart", "libnvidia-", "libcupti", NULL},
    .locate = locate,
};
BACKEND_REGISTER(cuda_backend);
