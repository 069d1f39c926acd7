/* Hooks on every copy and memset. */
#include "backends/cuda/copies.h"

#include "backends/common/batches.h"
#include "backends/cuda/formats.h"
#include "backends/cuda/hooks.h"
#include "backends/cuda/streams.h"

static struct side host(const void *address)
{
    return side_at(STATED_HOST, (uintptr_t)address);
}

static struct side device(CUdeviceptr address)
{
    return side_at(STATED_DEVICE, address);
}

static struct side unified(CUdeviceptr address)
{
    return side_at(STATED_NOTHING, address);
}

static struct side array(CUarray handle, size_t offset)
{
    return (struct side){.stated = STATED_ARRAY, .address = (uintptr_t)handle, .x = offset};
}

static struct side typed_side(CUmemorytype type, const void *host_address,
                              CUdeviceptr device_address, CUarray handle)
{
    return type == CU_MEMORYTYPE_HOST     ? host(host_address)
           : type == CU_MEMORYTYPE_DEVICE ? device(device_address)
           : type == CU_MEMORYTYPE_ARRAY  ? array(handle, 0)
                                          : unified(device_address);
}

struct copy cuda_describe_copy(const CUDA_MEMCPY3D *description)
{
    return description ? DRIVER_COPY_3D(description) : (struct copy){0};
}

static struct copy describe_peer_copy(const CUDA_MEMCPY3D_PEER *description)
{
    return copy_between_peers(description ? DRIVER_COPY_3D(description) : (struct copy){0});
}

static struct copy describe_flat_copy(const CUDA_MEMCPY2D *description)
{
    return description ? DRIVER_COPY_2D(description) : (struct copy){0};
}

#define COPY(name, description, ...) \
    CUDA_TWINS(name, _ptds, __VA_ARGS__) COPY_BODY(NULL, false, description, __VA_ARGS__)
/* A function, and the one that differs from it by taking a stream at the end. */
#define COPIES(name, async_name, description, ...)                 \
    COPY(name, description, __VA_ARGS__)                           \
    CUDA_TWINS(async_name, _ptsz, __VA_ARGS__, (CUstream, stream)) \
    COPY_BODY(stream, true, description, __VA_ARGS__, (CUstream, stream))

/* clang-format off */
COPIES(cuMemcpy, cuMemcpyAsync, copy_linear(unified(to), unified(from), size),
       (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size))
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, copy_linear(device(to), host(from), size),
       (CUdeviceptr, to), (const void *, from), (size_t, size))
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, copy_linear(host(to), device(from), size),
       (void *, to), (CUdeviceptr, from), (size_t, size))
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, copy_linear(device(to), device(from), size),
       (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size))
COPIES(cuMemcpyPeer, cuMemcpyPeerAsync, copy_between_peers(copy_linear(device(to), device(from), size)),
       (CUdeviceptr, to), (CUcontext, to_context), (CUdeviceptr, from), (CUcontext, from_context),
       (size_t, size))

COPIES(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, copy_linear(array(to, offset), host(from), size),
       (CUarray, to), (size_t, offset), (const void *, from), (size_t, size))
COPIES(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, copy_linear(host(to), array(from, offset), size),
       (void *, to), (CUarray, from), (size_t, offset), (size_t, size))
COPY(cuMemcpyDtoA_v2, copy_linear(array(to, offset), device(from), size),
     (CUarray, to), (size_t, offset), (CUdeviceptr, from), (size_t, size))
COPY(cuMemcpyAtoD_v2, copy_linear(device(to), array(from, offset), size),
     (CUdeviceptr, to), (CUarray, from), (size_t, offset), (size_t, size))
COPY(cuMemcpyAtoA_v2, copy_linear(array(to, to_offset), array(from, from_offset), size),
     (CUarray, to), (size_t, to_offset), (CUarray, from), (size_t, from_offset), (size_t, size))

COPIES(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, describe_flat_copy(what), (const CUDA_MEMCPY2D *, what))
COPY(cuMemcpy2DUnaligned_v2, describe_flat_copy(what), (const CUDA_MEMCPY2D *, what))
COPIES(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, cuda_describe_copy(what), (const CUDA_MEMCPY3D *, what))
COPIES(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, describe_peer_copy(what),
       (const CUDA_MEMCPY3D_PEER *, what))

#define MEMSETS(bits, type) \
    COPIES(cuMemsetD##bits##_v2, cuMemsetD##bits##Async, \
           copy_fill(to, 0, count * sizeof value, 1), \
           (CUdeviceptr, to), (type, value), (size_t, count)) \
    COPIES(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async, \
           copy_fill(to, pitch, count * sizeof value, rows), \
           (CUdeviceptr, to), (size_t, pitch), (type, value), (size_t, count), (size_t, rows))

MEMSETS(8, unsigned char)
MEMSETS(16, unsigned short)
MEMSETS(32, unsigned)
/* clang-format on */

#if CUDA_VERSION < 12080
typedef void CUmemcpyAttributes;
#endif

#define BATCH_HOOK(name, ...)                                                                  \
    CUDA_TWINS(name, _ptsz, __VA_ARGS__)                                                       \
    {                                                                                          \
        cuda_use_stream(call, stream);                                                         \
        for (size_t i = 0; to && i < count; i++)                                               \
            stream_will_write(call, to[i]);                                                    \
        CUresult result = FORWARD(ARGUMENTS(__VA_ARGS__));                                     \
        for (size_t i = 0; to && from && sizes && i < count; i++)                              \
            batch_member_copied(call, copy_linear(unified(to[i]), unified(from[i]), sizes[i]), \
                                batch_source_order(attributes, starts, attribute_count, i),    \
                                OUTCOME(result));                                              \
        return result;                                                                         \
    }
#define BATCH_PARAMETERS                                                            \
    (CUdeviceptr *, to), (CUdeviceptr *, from), (size_t *, sizes), (size_t, count), \
        (CUmemcpyAttributes *, attributes), (size_t *, starts), (size_t, attribute_count)

BATCH_HOOK(cuMemcpyBatchAsync, BATCH_PARAMETERS, (size_t *, failed), (CUstream, stream))
BATCH_HOOK(cuMemcpyBatchAsync_v2, BATCH_PARAMETERS, (CUstream, stream))

CUDA_TWINS(cuMemcpyWithAttributesAsync, _ptsz, (CUdeviceptr, to), (CUdeviceptr, from),
           (size_t, size), (CUmemcpyAttributes *, attributes), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    stream_will_write(call, to);
    CUresult result = FORWARD(to, from, size, attributes, stream);
    batch_member_copied(call, copy_linear(unified(to), unified(from), size),
                        batch_source_order(attributes, NULL, 1, 0), OUTCOME(result));
    return result;
}

#if CUDA_VERSION >= 12080
static size_t operand_element_size(const CUmemcpy3DOperand *operand)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    if (operand->type != CU_MEMCPY_OPERAND_TYPE_ARRAY ||
        DRIVER(cuArray3DGetDescriptor_v2)(&shape, operand->op.array.array) != CUDA_SUCCESS)
        return 1;
    return cuda_element_size(shape.Format, shape.NumChannels);
}

static struct side operand_side(const CUmemcpy3DOperand *operand, size_t element)
{
    if (operand->type != CU_MEMCPY_OPERAND_TYPE_ARRAY)
        return side_shifted(unified(operand->op.ptr.ptr), 0, 0, 0,
                            operand->op.ptr.rowLength * element, operand->op.ptr.layerHeight);
    CUoffset3D offset = operand->op.array.offset;
    return side_shifted(array(operand->op.array.array, 0), offset.x * element, offset.y, offset.z,
                        0, 0);
}

/* Widths are in elements of the array if there is one, and else in bytes. */
static struct copy describe_operation(const CUDA_MEMCPY3D_BATCH_OP *operation)
{
    bool to_array = operation->dst.type == CU_MEMCPY_OPERAND_TYPE_ARRAY;
    size_t element = operand_element_size(to_array ? &operation->dst : &operation->src);
    CUextent3D extent = operation->extent;
    return (struct copy){.to = operand_side(&operation->dst, element),
                         .from = operand_side(&operation->src, element),
                         .extent = {extent.width * element, extent.height, extent.depth}};
}

static void announce_targets(struct call *call, const CUDA_MEMCPY3D_BATCH_OP *operations,
                             size_t count)
{
    for (size_t i = 0; operations && i < count; i++)
        if (operations[i].dst.type != CU_MEMCPY_OPERAND_TYPE_ARRAY)
            stream_will_write(call, operations[i].dst.op.ptr.ptr);
}

#define BATCH_3D_HOOK(name, ...)                                                \
    CUDA_TWINS(name, _ptsz, __VA_ARGS__)                                        \
    {                                                                           \
        cuda_use_stream(call, stream);                                          \
        announce_targets(call, operations, count);                              \
        CUresult result = FORWARD(ARGUMENTS(__VA_ARGS__));                      \
        for (size_t i = 0; operations && i < count; i++)                        \
            batch_member_copied(call, describe_operation(&operations[i]),       \
                                operations[i].srcAccessOrder, OUTCOME(result)); \
        return result;                                                          \
    }

BATCH_3D_HOOK(cuMemcpy3DBatchAsync, (size_t, count), (CUDA_MEMCPY3D_BATCH_OP *, operations),
              (size_t *, failed), (unsigned long long, flags), (CUstream, stream))
BATCH_3D_HOOK(cuMemcpy3DBatchAsync_v2, (size_t, count), (CUDA_MEMCPY3D_BATCH_OP *, operations),
              (unsigned long long, flags), (CUstream, stream))

CUDA_TWINS(cuMemcpy3DWithAttributesAsync, _ptsz, (CUDA_MEMCPY3D_BATCH_OP *, operation),
           (unsigned long long, flags), (CUstream, stream))
{
    cuda_use_stream(call, stream);
    announce_targets(call, operation, 1);
    CUresult result = FORWARD(operation, flags, stream);
    if (operation)
        batch_member_copied(call, describe_operation(operation), operation->srcAccessOrder,
                            OUTCOME(result));
    return result;
}
#endif
