/* Hooks on calls that let others reach a block, or that concern its bounds and attributes. */
#include "backends/cuda/hooks.h"
#include "backends/cuda/progress.h"

EXPORT_HOOK(cuIpcGetMemHandle, (CUipcMemHandle *, handle), (CUdeviceptr, address))
EXPORT_HOOK(cuMemPoolExportPointer, (CUmemPoolPtrExportData *, shared), (CUdeviceptr, address))
EXPORT_HOOK(cuMemGetHandleForAddressRange, (void *, handle), (CUdeviceptr, address), (size_t, size),
            (CUmemRangeHandleType, type), (unsigned long long, flags))

#if CUDA_VERSION >= 12080
CUDA_TWINS(cuMemBatchDecompressAsync, _ptsz, (CUmemDecompressParams *, parameters), (size_t, count),
           (unsigned, flags), (size_t *, failed), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    for (size_t i = 0; parameters && i < count; i++)
        stream_will_write(call, (uintptr_t)parameters[i].dst);
    memory_written_unseen(0);
    return FORWARD(parameters, count, flags, failed, stream);
}
#endif

static CUresult set_peer(struct call *call, CUresult result, CUcontext peer, bool accessible)
{
    if (result == CUDA_SUCCESS)
        device_set_peer(call, cuda_device_of(peer), accessible);
    return result;
}

CUDA_LASTING_HOOK(cuCtxEnablePeerAccess, (CUcontext, peer), (unsigned, flags))
{
    return set_peer(call, FORWARD(peer, flags), peer, true);
}

CUDA_HOOK(cuCtxDisablePeerAccess, (CUcontext, peer))
{
    return set_peer(call, FORWARD(peer), peer, false);
}

/* In strict mode the driver knows only the padded block. */
CUDA_LASTING_HOOK(cuMemGetAddressRange_v2, (CUdeviceptr *, start), (size_t *, size),
                  (CUdeviceptr, address))
{
    CUresult result = FORWARD(start, size, address);
    if (result == CUDA_SUCCESS)
        query_program_bounds(address, (uintptr_t *)start, size);
    return result;
}

static void correct_attribute(CUpointer_attribute attribute, void *value, CUdeviceptr address)
{
    if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        query_program_bounds(address, value, NULL);
    else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        query_program_bounds(address, NULL, value);
}

CUDA_LASTING_HOOK(cuPointerGetAttribute, (void *, value), (CUpointer_attribute, attribute),
                  (CUdeviceptr, address))
{
    CUresult result = FORWARD(value, attribute, address);
    if (result == CUDA_SUCCESS)
        correct_attribute(attribute, value, address);
    return result;
}

CUDA_LASTING_HOOK(cuPointerGetAttributes, (unsigned, count), (CUpointer_attribute *, attributes),
                  (void **, values), (CUdeviceptr, address))
{
    CUresult result = FORWARD(count, attributes, values, address);
    for (unsigned i = 0; result == CUDA_SUCCESS && i < count; i++)
        correct_attribute(attributes[i], values[i], address);
    return result;
}

CUDA_LASTING_HOOK(cuPointerSetAttribute, (const void *, value), (CUpointer_attribute, attribute),
                  (CUdeviceptr, address))
{
    if (attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS || !value)
        return FORWARD(value, attribute, address);
    cuda_note_synchronous_memory();
    CUresult result = FORWARD(value, attribute, address);
    if (result == CUDA_SUCCESS || !query_is_core_mapping(address))
        return result;
    /* A block with guard pages is a mapping, for which the driver refuses this attribute. */
    return *(const bool *)value ? cuda_make_context_synchronous() : CUDA_SUCCESS;
}

/* The driver attaches only whole allocations, so a padded block is attached with its padding. */
CUDA_LASTING_HOOK(cuStreamAttachMemAsync, (CUstream, stream), (CUdeviceptr, address),
                  (size_t, size), (unsigned, flags))
{
    uintptr_t start = query_runtime_start(address);
    return FORWARD(stream, start ? start : address, start ? 0 : size, flags);
}
CUDA_LASTING_ALIAS(cuStreamAttachMemAsync_ptsz, cuStreamAttachMemAsync, HOOK_PER_THREAD,
                   (CUstream, stream), (CUdeviceptr, address), (size_t, size), (unsigned, flags));
