/* The memory functions of spacesan.h on CUDA. Its calls by plain name go through our hooks. */
#include "backends/cuda/backend.h"
#include "backends/cuda/driver.h"
#include "core/base/dlerror.h"
#include "core/base/writer.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"

#include <dlfcn.h>

static bool is_usable(bool may_start)
{
    KEEPING_DLERROR;
    bool is_loaded = dlopen("libcuda.so.1", RTLD_LAZY | (may_start ? 0 : RTLD_NOLOAD));
    CUcontext context = NULL;
    return is_loaded &&
           (cuda_current_context() || (may_start && DRIVER(cuInit)(0) == CUDA_SUCCESS &&
                                       cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS &&
                                       DRIVER(cuCtxSetCurrent)(context) == CUDA_SUCCESS));
}

static void *allocate(enum space space, size_t size)
{
    CUdeviceptr address = 0;
    void *pinned = NULL;
    if (space == SPACE_PINNED)
        return cuMemHostAlloc(&pinned, size, CU_MEMHOSTALLOC_PORTABLE) == CUDA_SUCCESS ? pinned
                                                                                       : NULL;
    CUresult result = space == SPACE_MANAGED
                          ? cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL)
                          : cuMemAlloc_v2(&address, size);
    return result == CUDA_SUCCESS ? (void *)address : NULL;
}

static void deallocate(struct place place, void *address)
{
    if (is_usable(true) && place.space == SPACE_PINNED)
        cuMemFreeHost(address);
    else
        cuMemFree_v2((CUdeviceptr)address);
}

static bool copy(void *to, struct place to_place, const void *from, struct place from_place,
                 size_t size, bool fence)
{
    (void)to_place, (void)from_place;
    if (!is_usable(true))
        return false;
    if (!fence)
        return cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, size, NULL) == CUDA_SUCCESS;
    return cuCtxSynchronize() == CUDA_SUCCESS &&
           cuMemcpy((CUdeviceptr)to, (CUdeviceptr)from, size) == CUDA_SUCCESS &&
           cuCtxSynchronize() == CUDA_SUCCESS;
}

static bool describe(int device, struct writer *out)
{
    char name[128];
    size_t bytes = 0;
    if (DRIVER(cuDeviceGetName)(name, sizeof name, device) != CUDA_SUCCESS)
        return false;
    DRIVER(cuDeviceTotalMem_v2)(&bytes, device);
    writer_format(out, "%s, sm_%d%d, %lu MiB, %d threads and %d bytes of shared memory a block",
                  name, cuda_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
                  cuda_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device), bytes >> 20,
                  cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device),
                  cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
    return true;
}

static const struct allocator allocator = {
    .backend = &cuda_backend,
    .is_usable = is_usable,
    .allocate = allocate,
    .deallocate = deallocate,
    .copy = copy,
    .describe = describe,
};
ALLOCATOR_REGISTER(allocator);
