/* The stand-in's hints on managed memory. They move nothing. */
#include "tests/standins/cuda/standin.h"

static CUresult check_managed(CUdeviceptr address, size_t size)
{
    struct block block = memory_find(address);
    return block.kind == KIND_MANAGED && address + size <= block.start + block.size
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

TWINS(cuMemPrefetchAsync, _ptsz, (CUdeviceptr, address), (size_t, size), (CUdevice, device),
      (CUstream, stream))
{
    return check_managed(address, size);
}

TWINS(cuMemPrefetchAsync_v2, _ptsz, (CUdeviceptr, address), (size_t, size), (CUmemLocation, to),
      (unsigned, flags), (CUstream, stream))
{
    return check_managed(address, size);
}

#define PREFETCH_BATCH(name)                                                           \
    TWINS(name, _ptsz, (CUdeviceptr *, addresses), (size_t *, sizes), (size_t, count), \
          (CUmemLocation *, places), (size_t *, firsts), (size_t, place_count),        \
          (unsigned long long, flags), (CUstream, stream))                             \
    {                                                                                  \
        CUresult result = CUDA_SUCCESS;                                                \
        for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++)                   \
            result = check_managed(addresses[i], sizes[i]);                            \
        return result;                                                                 \
    }

PREFETCH_BATCH(cuMemPrefetchBatchAsync)
PREFETCH_BATCH(cuMemDiscardAndPrefetchBatchAsync)

/* It takes only a whole allocation, for which a size of 0 stands too. */
TWINS(cuStreamAttachMemAsync, _ptsz, (CUstream, stream), (CUdeviceptr, address), (size_t, size),
      (unsigned, flags))
{
    struct block block = memory_find(address);
    bool is_whole = address == block.start && (size == 0 || size == block.size);
    return is_whole ? check_managed(address, size) : CUDA_ERROR_INVALID_VALUE;
}
