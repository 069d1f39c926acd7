/* The memory functions of spacesan.h on OpenMP. Calls by plain name go through our own hooks. */
#include "backends/openmp/backend.h"
#include "backends/openmp/runtime.h"
#include "core/base/writer.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"
#include "shim/loader/hook_table.h"

void *omp_target_alloc(size_t, int), *llvm_omp_target_alloc_shared(size_t, int),
    *llvm_omp_target_alloc_host(size_t, int);
void omp_target_free(void *, int), llvm_omp_target_free_shared(void *, int),
    llvm_omp_target_free_host(void *, int);
int omp_target_memcpy(void *, const void *, size_t, size_t, size_t, int, int);

static bool is_usable(bool may_start)
{
    (void)may_start;
    return hook_next(hook_named("omp_target_alloc")) && openmp_default_device() != NO_DEVICE;
}

/* Only LLVM's runtime has pinned and managed memory. */
static void *allocate(enum space space, size_t size)
{
    return (space == SPACE_PINNED    ? llvm_omp_target_alloc_host
            : space == SPACE_MANAGED ? llvm_omp_target_alloc_shared
                                     : omp_target_alloc)(size, openmp_default_device());
}

static void deallocate(struct place place, void *address)
{
    if (place.space == SPACE_DEVICE)
        omp_target_free(address, place.device);
    else
        (place.space == SPACE_PINNED ? llvm_omp_target_free_host : llvm_omp_target_free_shared)(
            address, openmp_default_device());
}

static int number_of(struct place place)
{
    return place.space == SPACE_DEVICE ? place.device : openmp_host_device();
}

/* The routine returns when the copy is done, so there is no form without a fence. */
static bool copy(void *to, struct place to_place, const void *from, struct place from_place,
                 size_t size, bool fence)
{
    (void)fence;
    return omp_target_memcpy(to, from, size, 0, 0, number_of(to_place), number_of(from_place)) == 0;
}

static bool describe(int device, struct writer *out)
{
    writer_format(out, "an OpenMP offload device");
    return openmp_device(device) != NO_DEVICE;
}

static const struct allocator allocator = {
    .backend = &openmp_backend,
    .is_usable = is_usable,
    .allocate = allocate,
    .deallocate = deallocate,
    .copy = copy,
    .describe = describe,
};
ALLOCATOR_REGISTER(allocator);
