/* The stand-in's allocations and frees. */
#include "tests/standins/cuda/standin.h"

FUNCTION(cuMemAlloc_v2, (CUdeviceptr *, address), (size_t, size))
{
    return memory_allocate(KIND_DEVICE, address, size);
}

FUNCTION(cuMemAllocPitch_v2, (CUdeviceptr *, address), (size_t *, pitch), (size_t, width),
         (size_t, height), (unsigned, element_size))
{
    *pitch = (width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return memory_allocate(KIND_DEVICE, address, *pitch * height);
}

FUNCTION(cuMemAllocManaged, (CUdeviceptr *, address), (size_t, size), (unsigned, flags))
{
    return memory_allocate(KIND_MANAGED, address, size);
}

FUNCTION(cuMemHostAlloc, (void **, address), (size_t, size), (unsigned, flags))
{
    CUdeviceptr start = 0;
    CUresult result = memory_allocate(KIND_PINNED, &start, size);
    *address = (void *)start;
    return result;
}

FUNCTION(cuMemAllocHost_v2, (void **, address), (size_t, size))
{
    return cuMemHostAlloc(address, size, 0);
}

TWO_NAMES(cuMemHostRegister_v2, cuMemHostRegister, (void *, address), (size_t, size),
          (unsigned, flags))
{
    memory_add(KIND_REGISTERED, (CUdeviceptr)address, size);
    return CUDA_SUCCESS;
}

TWINS(cuMemAllocAsync, _ptsz, (CUdeviceptr *, address), (size_t, size), (CUstream, stream))
{
    if (!is_capturing(stream))
        return memory_allocate(KIND_POOLED, address, size);
    *address = memory_set_aside(size);
    CUDA_MEM_ALLOC_NODE_PARAMS request = {
        .poolProps.location = {CU_MEM_LOCATION_TYPE_DEVICE, current_context()->device},
        .bytesize = size,
        .dptr = *address};
    return submit(stream,
                  (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEM_ALLOC, .allocation = request});
}

TWINS(cuMemAllocFromPoolAsync, _ptsz, (CUdeviceptr *, address), (size_t, size),
      (CUmemoryPool, pool), (CUstream, stream))
{
    return cuMemAllocAsync(address, size, stream);
}

FUNCTION(cuMemFree_v2, (CUdeviceptr, address))
{
    return memory_release(address, KIND_DEVICE, KIND_MANAGED);
}

TWINS(cuMemFreeAsync, _ptsz, (CUdeviceptr, address), (CUstream, stream))
{
    return submit(stream,
                  (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEM_FREE, .allocation.dptr = address});
}

FUNCTION(cuMemFreeHost, (void *, address))
{
    return memory_release((CUdeviceptr)address, KIND_PINNED, KIND_PINNED);
}

FUNCTION(cuMemHostUnregister, (void *, address))
{
    return memory_release((CUdeviceptr)address, KIND_REGISTERED, KIND_REGISTERED);
}
