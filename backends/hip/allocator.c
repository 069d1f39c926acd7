/* The memory functions of spacesan.h on HIP. Its calls by plain name go through our hooks. */
#include "backends/hip/backend.h"
#include "backends/hip/runtime.h"
#include "core/base/writer.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"
#include "shim/loader/hook_table.h"

static bool is_usable(bool may_start)
{
    (void)may_start;
    return hook_next(hook_named("hipMalloc"));
}

static void *allocate(enum space space, size_t size)
{
    void *address = NULL;
    hipError_t result = space == SPACE_PINNED ? hipHostMalloc(&address, size, hipHostMallocPortable)
                        : space == SPACE_MANAGED
                            ? hipMallocManaged(&address, size, hipMemAttachGlobal)
                            : hipMalloc(&address, size);
    return result == hipSuccess ? address : NULL;
}

static void deallocate(struct place place, void *address)
{
    (void)(place.space == SPACE_PINNED ? hipHostFree(address) : hipFree(address));
}

static bool copy(void *to, struct place to_place, const void *from, struct place from_place,
                 size_t size, bool fence)
{
    (void)to_place, (void)from_place;
    if (!fence)
        return hipMemcpyAsync(to, from, size, hipMemcpyDefault, NULL) == hipSuccess;
    return hipDeviceSynchronize() == hipSuccess &&
           hipMemcpy(to, from, size, hipMemcpyDefault) == hipSuccess &&
           hipDeviceSynchronize() == hipSuccess;
}

static bool describe(int device, struct writer *out)
{
    char name[128];
    size_t bytes = 0;
    if (hip_asked(RUNTIME(hipDeviceGetName)(name, sizeof name, device)) != hipSuccess)
        return false;
    hip_asked(RUNTIME(hipDeviceTotalMem)(&bytes, device));
    writer_format(
        out,
        "%s, compute capability %d.%d, %lu MiB, %d threads and %d bytes of shared memory a block",
        name, hip_attribute(hipDeviceAttributeComputeCapabilityMajor, device),
        hip_attribute(hipDeviceAttributeComputeCapabilityMinor, device), bytes >> 20,
        hip_attribute(hipDeviceAttributeMaxThreadsPerBlock, device),
        hip_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock, device));
    return true;
}

static const struct allocator allocator = {
    .backend = &hip_backend,
    .is_usable = is_usable,
    .allocate = allocate,
    .deallocate = deallocate,
    .copy = copy,
    .describe = describe,
};
ALLOCATOR_REGISTER(allocator);
