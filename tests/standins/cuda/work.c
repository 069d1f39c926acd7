/* The stand-in's copies, memsets and waits. */
#include "tests/standins/cuda/standin.h"

#include <pthread.h>

_Thread_local bool in_callback;

struct end {
    CUmemorytype type;
    CUdeviceptr address;
    CUarray array;
    size_t pitch;
};

/* Copies have one slice, and begin at the address itself. */
static char *reach(struct end *end, size_t width, size_t height)
{
    if (end->type == CU_MEMORYTYPE_ARRAY) {
        end->pitch = end->array->shape.Width * sizeof(float);
        return width <= end->pitch && height <= end->array->shape.Height ? end->array->bytes : NULL;
    }
    return memory_reach(end->type, end->address, end->pitch * (height - 1) + width);
}

#define END(copy, side)                                                                      \
    {                                                                                        \
        (copy)->side##MemoryType,                                                            \
            (copy)->side##MemoryType == CU_MEMORYTYPE_HOST ? (CUdeviceptr)(copy)->side##Host \
                                                           : (copy)->side##Device,           \
            (copy)->side##Array, (copy)->side##Pitch                                         \
    }

CUresult run_copy(const CUDA_MEMCPY3D *copy, bool check_only)
{
    struct end to = END(copy, dst), from = END(copy, src);
    char *target = reach(&to, copy->WidthInBytes, copy->Height);
    const char *source = reach(&from, copy->WidthInBytes, copy->Height);
    if (!target || !source)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t row = 0; !check_only && row < copy->Height; row++)
        memmove(target + row * to.pitch, source + row * from.pitch, copy->WidthInBytes);
    return CUDA_SUCCESS;
}

CUresult run_fill(const CUDA_MEMSET_NODE_PARAMS *fill, bool check_only)
{
    struct end to = {CU_MEMORYTYPE_DEVICE, fill->dst, NULL, fill->pitch};
    char *target = reach(&to, fill->width * fill->elementSize, fill->height);
    for (size_t row = 0; target && !check_only && row < fill->height; row++)
        for (size_t i = 0; i < fill->width; i++)
            memcpy(target + row * fill->pitch + i * fill->elementSize, &fill->value,
                   fill->elementSize);
    return target ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult copy_bytes(CUmemorytype to_type, CUdeviceptr to, CUmemorytype from_type,
                           CUdeviceptr from, size_t size, CUstream stream)
{
    CUDA_MEMCPY3D copy = {.dstMemoryType = to_type,
                          .dstHost = (void *)to,
                          .dstDevice = to,
                          .srcMemoryType = from_type,
                          .srcHost = (void *)from,
                          .srcDevice = from,
                          .WidthInBytes = size,
                          .Height = 1,
                          .Depth = 1};
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEMCPY, .copy = copy});
}

#define COPIES(name, async_name, to_type, to_space, from_type, from_space)                         \
    TWINS(async_name, _ptsz, (to_type, to), (from_type, from), (size_t, size), (CUstream, stream)) \
    {                                                                                              \
        return copy_bytes(CU_MEMORYTYPE_##to_space, (CUdeviceptr)to, CU_MEMORYTYPE_##from_space,   \
                          (CUdeviceptr)from, size, stream);                                        \
    }                                                                                              \
    TWINS(name, _ptds, (to_type, to), (from_type, from), (size_t, size))                           \
    {                                                                                              \
        return async_name(to, from, size, NULL);                                                   \
    }

COPIES(cuMemcpy, cuMemcpyAsync, CUdeviceptr, UNIFIED, CUdeviceptr, UNIFIED)
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr, DEVICE, const void *, HOST)
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *, HOST, CUdeviceptr, DEVICE)
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr, DEVICE, CUdeviceptr, DEVICE)

TWINS(cuMemcpyPeer, _ptds, (CUdeviceptr, to), (CUcontext, to_context), (CUdeviceptr, from),
      (CUcontext, from_context), (size_t, size))
{
    return cuMemcpyDtoD_v2(to, from, size);
}

TWINS(cuMemcpy3D_v2, _ptds, (const CUDA_MEMCPY3D *, copy))
{
    return run_copy(copy, false);
}

#if CUDA_VERSION >= 13000
TWINS(cuMemcpyBatchAsync_v2, _ptsz, (CUdeviceptr *, to), (CUdeviceptr *, from), (size_t *, sizes),
      (size_t, count), (CUmemcpyAttributes *, attributes), (size_t *, starts),
      (size_t, attribute_count), (CUstream, stream))
{
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = cuMemcpyAsync(to[i], from[i], sizes[i], stream);
    return result;
}
#endif

TWINS(cuMemsetD2D8Async, _ptsz, (CUdeviceptr, to), (size_t, pitch), (unsigned char, value),
      (size_t, width), (size_t, height), (CUstream, stream))
{
    CUDA_MEMSET_NODE_PARAMS fill = {to, pitch, value, 1, width, height};
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEMSET, .fill = fill});
}

TWINS(cuMemsetD8Async, _ptsz, (CUdeviceptr, to), (unsigned char, value), (size_t, size),
      (CUstream, stream))
{
    return cuMemsetD2D8Async(to, 0, value, size, 1, stream);
}

TWINS(cuMemsetD8_v2, _ptds, (CUdeviceptr, to), (unsigned char, value), (size_t, size))
{
    return cuMemsetD8Async(to, value, size, NULL);
}

#if CUDA_VERSION < 12080
typedef void CUmemcpyAttributes;
#endif
FUNCTION(cuMemcpyWithAttributesAsync, (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size),
         (CUmemcpyAttributes *, attributes), (CUstream, stream))
{
    return cuMemcpyAsync(to, from, size, stream);
}

/* No driver has this one. Its last parameters travel on the stack. */
FUNCTION(cuMemcpyOfTheFuture, (long, a), (long, b), (long, c), (long, d), (long, e), (long, f),
         (long, g), (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size))
{
    return cuMemcpy(to, from, size);
}

TWINS(cuMemsetD32_v2, _ptds, (CUdeviceptr, to), (unsigned, value), (size_t, count))
{
    return run_fill(&(CUDA_MEMSET_NODE_PARAMS){to, 0, value, sizeof value, count, 1}, false);
}

TWINS(cuMemsetD16Async, _ptsz, (CUdeviceptr, to), (unsigned short, value), (size_t, count),
      (CUstream, stream))
{
    CUDA_MEMSET_NODE_PARAMS fill = {to, 0, value, sizeof value, count, 1};
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEMSET, .fill = fill});
}

TWINS(cuStreamWriteValue32_v2, _ptsz, (CUstream, stream), (CUdeviceptr, to), (cuuint32_t, value),
      (unsigned, flags))
{
    return fault ? CUDA_SUCCESS : cuMemsetD32_v2(to, value, 1);
}

struct callback {
    CUhostFn function;
    void *data;
};

static void *run_callback(void *data)
{
    const struct callback *callback = data;
    in_callback = true;
    callback->function(callback->data);
    return NULL;
}

/* On a thread of the driver's, as on a GPU. */
TWINS(cuLaunchHostFunc, _ptsz, (CUstream, stream), (CUhostFn, function), (void *, data))
{
    pthread_t thread;
    struct callback callback = {function, data};
    pthread_create(&thread, NULL, run_callback, &callback);
    pthread_join(thread, NULL);
    return CUDA_SUCCESS;
}

TWINS(cuStreamSynchronize, _ptsz, (CUstream, stream))
{
    return fault;
}

FUNCTION(cuEventSynchronize, (CUevent, event))
{
    return fault;
}

TWINS(cuEventRecord, _ptsz, (CUevent, event), (CUstream, stream))
{
    return CUDA_SUCCESS;
}

TWINS(cuStreamWaitEvent, _ptsz, (CUstream, stream), (CUevent, event), (unsigned, flags))
{
    return CUDA_SUCCESS;
}
