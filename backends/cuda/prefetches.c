/* Hooks on prefetches of managed memory. */
#include "backends/cuda/hooks.h"

static CUresult prefetched(struct call *call, CUresult result, CUdeviceptr address, size_t size,
                           CUmemLocation to)
{
    if (OUTCOME(result) == OUTCOME_DONE)
        memory_prefetched(
            call, address, size,
            place_of(to.type == CU_MEM_LOCATION_TYPE_DEVICE ? SPACE_DEVICE : SPACE_HOST, to.id));
    return result;
}

CUDA_TWINS(cuMemPrefetchAsync, _ptsz, (CUdeviceptr, address), (size_t, size), (CUdevice, device),
           (CUstream, stream))
{
    CUmemLocation to = {device >= 0 ? CU_MEM_LOCATION_TYPE_DEVICE : CU_MEM_LOCATION_TYPE_INVALID,
                        device};
    return prefetched(call, FORWARD(address, size, device, stream), address, size, to);
}

CUDA_TWINS(cuMemPrefetchAsync_v2, _ptsz, (CUdeviceptr, address), (size_t, size),
           (CUmemLocation, to), (unsigned, flags), (CUstream, stream))
{
    return prefetched(call, FORWARD(address, size, to, flags, stream), address, size, to);
}

/* places[i] holds for the ranges from firsts[i] on. */
#define BATCH_PARAMETERS                                                                       \
    (CUdeviceptr *, addresses), (size_t *, sizes), (size_t, count), (CUmemLocation *, places), \
        (size_t *, firsts), (size_t, place_count), (unsigned long long, flags), (CUstream, stream)

CUDA_TWINS(cuMemPrefetchBatchAsync, _ptsz, BATCH_PARAMETERS)
{
    CUresult result = FORWARD(addresses, sizes, count, places, firsts, place_count, flags, stream);
    for (size_t i = 0, place = 0; result == CUDA_SUCCESS && i < count; i++) {
        place += place + 1 < place_count && firsts[place + 1] == i;
        prefetched(call, result, addresses[i], sizes[i], places[place]);
    }
    return result;
}

#define DISCARD_ALIAS(suffix, hook_flags)                                                       \
    HOOK_SYMBOL(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED,                             \
                cuMemDiscardAndPrefetchBatchAsync##suffix, cuMemPrefetchBatchAsync, hook_flags, \
                BATCH_PARAMETERS)
DISCARD_ALIAS(, 0);
DISCARD_ALIAS(_ptsz, HOOK_PER_THREAD);
