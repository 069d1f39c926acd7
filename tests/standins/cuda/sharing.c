/*
 * The stand-in's exports and imports. An import is a block of its own, whose size travels in the
 * handle.
 */
#include "tests/standins/cuda/standin.h"

static CUresult export_block(void *handle, CUdeviceptr address, enum kind kind)
{
    struct block block = memory_find(address);
    memcpy(handle, &block.size, sizeof block.size);
    return block.kind == kind ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult import_block(CUdeviceptr *address, const void *handle, enum kind kind)
{
    size_t size = 0;
    memcpy(&size, handle, sizeof size);
    return memory_allocate(kind, address, size);
}

FUNCTION(cuIpcGetMemHandle, (CUipcMemHandle *, handle), (CUdeviceptr, address))
{
    return export_block(handle, address, KIND_DEVICE);
}

TWO_NAMES(cuIpcOpenMemHandle_v2, cuIpcOpenMemHandle, (CUdeviceptr *, address),
          (CUipcMemHandle, handle), (unsigned, flags))
{
    return import_block(address, &handle, KIND_DEVICE);
}

FUNCTION(cuIpcCloseMemHandle, (CUdeviceptr, address))
{
    return memory_release(address, KIND_DEVICE, KIND_DEVICE);
}

FUNCTION(cuMemPoolExportPointer, (CUmemPoolPtrExportData *, handle), (CUdeviceptr, address))
{
    return export_block(handle, address, KIND_POOLED);
}

FUNCTION(cuMemPoolImportPointer, (CUdeviceptr *, address), (CUmemoryPool, pool),
         (CUmemPoolPtrExportData *, handle))
{
    return import_block(address, handle, KIND_POOLED);
}

/* The handle is a file descriptor, here of no file. */
FUNCTION(cuMemGetHandleForAddressRange, (void *, handle), (CUdeviceptr, address), (size_t, size),
         (CUmemRangeHandleType, type), (unsigned long long, flags))
{
    *(int *)handle = -1;
    return memory_reach(CU_MEMORYTYPE_DEVICE, address, size) ? CUDA_SUCCESS
                                                             : CUDA_ERROR_INVALID_VALUE;
}

FUNCTION(cuIpcGetEventHandle, (CUipcEventHandle *, handle), (CUevent, event))
{
    *handle = (CUipcEventHandle){0};
    return event ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* Does what the other holder of an exported block may: it writes there, past all hooks. */
__attribute__((visibility("default"))) void standin_clear_from_outside(CUdeviceptr address,
                                                                       size_t size);
void standin_clear_from_outside(CUdeviceptr address, size_t size)
{
    memset(memory_reach(CU_MEMORYTYPE_DEVICE, address, size), 0, size);
}
