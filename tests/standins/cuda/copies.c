/* The stand-in's copies and memsets. */
#include "tests/standins/cuda/standin.h"

/* One side of a copy. */
struct end {
    CUmemorytype type;
    CUdeviceptr address;
    CUarray array;
    size_t x, y, z, pitch, rows;
};

static char *reach(struct end *end, size_t width, size_t height, size_t depth)
{
    if (end->type != CU_MEMORYTYPE_ARRAY) {
        size_t offset = (end->z * end->rows + end->y) * end->pitch + end->x;
        size_t size = ((depth - 1) * end->rows + height - 1) * end->pitch + width;
        return memory_reach(end->type, end->address + offset, size);
    }
    const CUDA_ARRAY3D_DESCRIPTOR *shape = &end->array->shape;
    end->pitch = shape->Width * sizeof(float);
    end->rows = shape->Height ? shape->Height : 1;
    bool fits = end->x + width <= end->pitch && end->y + height <= end->rows && end->z + depth <= 1;
    return fits ? end->array->bytes + end->y * end->pitch + end->x : NULL;
}

/* The driver's three descriptions of a copy have fields of the same names. */
#define END(d, side, slice, rows_in_slice)                               \
    ((struct end){.type = (d)->side##MemoryType,                         \
                  .address = (d)->side##MemoryType == CU_MEMORYTYPE_HOST \
                                 ? (CUdeviceptr)(d)->side##Host          \
                                 : (d)->side##Device,                    \
                  .array = (d)->side##Array,                             \
                  .x = (d)->side##XInBytes,                              \
                  .y = (d)->side##Y,                                     \
                  .z = (slice),                                          \
                  .pitch = (d)->side##Pitch,                             \
                  .rows = (rows_in_slice)})
#define END_3D(d, side) END(d, side, (d)->side##Z, (d)->side##Height)

CUresult run_copy(const CUDA_MEMCPY3D *copy, bool check_only)
{
    struct end to = END_3D(copy, dst), from = END_3D(copy, src);
    char *target = reach(&to, copy->WidthInBytes, copy->Height, copy->Depth);
    const char *source = reach(&from, copy->WidthInBytes, copy->Height, copy->Depth);
    if (!target || !source)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t z = 0; !check_only && z < copy->Depth; z++)
        for (size_t y = 0; y < copy->Height; y++)
            memmove(target + (z * to.rows + y) * to.pitch,
                    source + (z * from.rows + y) * from.pitch, copy->WidthInBytes);
    return CUDA_SUCCESS;
}

CUresult run_fill(const CUDA_MEMSET_NODE_PARAMS *fill, bool check_only)
{
    struct end to = {CU_MEMORYTYPE_DEVICE, fill->dst, .pitch = fill->pitch};
    char *target = reach(&to, fill->width * fill->elementSize, fill->height, 1);
    for (size_t row = 0; target && !check_only && row < fill->height; row++)
        for (size_t i = 0; i < fill->width; i++)
            memcpy(target + row * fill->pitch + i * fill->elementSize, &fill->value,
                   fill->elementSize);
    return target ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

#define FIELDS_OF(side, end)                                                              \
    .side##MemoryType = (end).type, .side##Host = (void *)(end).address,                  \
    .side##Device = (end).address, .side##Array = (end).array, .side##XInBytes = (end).x, \
    .side##Y = (end).y, .side##Z = (end).z, .side##Pitch = (end).pitch, .side##Height = (end).rows

static CUresult submit_copy(CUstream stream, struct end to, struct end from, size_t width,
                            size_t height, size_t depth)
{
    CUDA_MEMCPY3D copy = {FIELDS_OF(dst, to), FIELDS_OF(src, from), .WidthInBytes = width,
                          .Height = height, .Depth = depth};
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEMCPY, .copy = copy});
}

static CUresult submit_fill(CUstream stream, CUDA_MEMSET_NODE_PARAMS fill)
{
    return submit(stream, (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_MEMSET, .fill = fill});
}

#define AT(space, pointer) ((struct end){CU_MEMORYTYPE_##space, (CUdeviceptr)(pointer)})
#define IN(handle, offset) ((struct end){CU_MEMORYTYPE_ARRAY, .array = (handle), .x = (offset)})

/* What the functions below do, in terms of their parameters. */
#define LINEAR(to, from) submit_copy(stream, to, from, size, 1, 1)
#define FLAT                                                                            \
    submit_copy(stream, END(what, dst, 0, 0), END(what, src, 0, 0), what->WidthInBytes, \
                what->Height, 1)
#define SOLID                                                                                   \
    submit_copy(stream, END_3D(what, dst), END_3D(what, src), what->WidthInBytes, what->Height, \
                what->Depth)
#define FILL(pitch, rows) \
    submit_fill(stream, (CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, count, rows})

#define COPY(name, work, ...)               \
    TWINS(name, _ptds, __VA_ARGS__)         \
    {                                       \
        CUstream stream = CU_STREAM_LEGACY; \
        return work;                        \
    }
/* A function, and the one that differs from it by taking a stream at the end. */
#define COPIES(name, async_name, work, ...)                   \
    COPY(name, work, __VA_ARGS__)                             \
    TWINS(async_name, _ptsz, __VA_ARGS__, (CUstream, stream)) \
    {                                                         \
        return work;                                          \
    }

/* clang-format off */
COPIES(cuMemcpy, cuMemcpyAsync, LINEAR(AT(UNIFIED, to), AT(UNIFIED, from)),
       (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size))
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, LINEAR(AT(DEVICE, to), AT(HOST, from)),
       (CUdeviceptr, to), (const void *, from), (size_t, size))
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, LINEAR(AT(HOST, to), AT(DEVICE, from)),
       (void *, to), (CUdeviceptr, from), (size_t, size))
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, LINEAR(AT(DEVICE, to), AT(DEVICE, from)),
       (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size))
COPIES(cuMemcpyPeer, cuMemcpyPeerAsync, LINEAR(AT(DEVICE, to), AT(DEVICE, from)),
       (CUdeviceptr, to), (CUcontext, to_context), (CUdeviceptr, from), (CUcontext, from_context),
       (size_t, size))

COPIES(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, LINEAR(IN(to, offset), AT(HOST, from)),
       (CUarray, to), (size_t, offset), (const void *, from), (size_t, size))
COPIES(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, LINEAR(AT(HOST, to), IN(from, offset)),
       (void *, to), (CUarray, from), (size_t, offset), (size_t, size))
COPY(cuMemcpyDtoA_v2, LINEAR(IN(to, offset), AT(DEVICE, from)),
     (CUarray, to), (size_t, offset), (CUdeviceptr, from), (size_t, size))
COPY(cuMemcpyAtoD_v2, LINEAR(AT(DEVICE, to), IN(from, offset)),
     (CUdeviceptr, to), (CUarray, from), (size_t, offset), (size_t, size))
COPY(cuMemcpyAtoA_v2, LINEAR(IN(to, to_offset), IN(from, from_offset)),
     (CUarray, to), (size_t, to_offset), (CUarray, from), (size_t, from_offset), (size_t, size))

COPIES(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, FLAT, (const CUDA_MEMCPY2D *, what))
COPY(cuMemcpy2DUnaligned_v2, FLAT, (const CUDA_MEMCPY2D *, what))
COPIES(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, SOLID, (const CUDA_MEMCPY3D *, what))
COPIES(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, SOLID, (const CUDA_MEMCPY3D_PEER *, what))

#define MEMSETS(bits, type) \
    COPIES(cuMemsetD##bits##_v2, cuMemsetD##bits##Async, FILL(0, 1), \
           (CUdeviceptr, to), (type, value), (size_t, count)) \
    COPIES(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async, FILL(pitch, rows), \
           (CUdeviceptr, to), (size_t, pitch), (type, value), (size_t, count), (size_t, rows))

MEMSETS(8, unsigned char)
MEMSETS(16, unsigned short)
MEMSETS(32, unsigned)
/* clang-format on */

/* No driver has this one. Its last parameters travel on the stack. */
FUNCTION(cuMemcpyOfTheFuture, (long, a), (long, b), (long, c), (long, d), (long, e), (long, f),
         (long, g), (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size))
{
    return cuMemcpy(to, from, size);
}

#if CUDA_VERSION < 12080
typedef void CUmemcpyAttributes;
#endif
TWINS(cuMemcpyWithAttributesAsync, _ptsz, (CUdeviceptr, to), (CUdeviceptr, from), (size_t, size),
      (CUmemcpyAttributes *, attributes), (CUstream, stream))
{
    return cuMemcpyAsync(to, from, size, stream);
}

/* A batch stops at the first member that is refused, and the first version says which that was. */
#define BATCH(member)                    \
    for (size_t i = 0; i < count; i++) { \
        CUresult result = member;        \
        if (result != CUDA_SUCCESS) {    \
            *failed = i;                 \
            return result;               \
        }                                \
    }                                    \
    return CUDA_SUCCESS
#define BATCH_PARAMETERS                                                            \
    (CUdeviceptr *, to), (CUdeviceptr *, from), (size_t *, sizes), (size_t, count), \
        (CUmemcpyAttributes *, attributes), (size_t *, starts), (size_t, attribute_count)

TWINS(cuMemcpyBatchAsync, _ptsz, BATCH_PARAMETERS, (size_t *, failed), (CUstream, stream))
{
    BATCH(cuMemcpyAsync(to[i], from[i], sizes[i], stream));
}

TWINS(cuMemcpyBatchAsync_v2, _ptsz, BATCH_PARAMETERS, (CUstream, stream))
{
    return cuMemcpyBatchAsync(ARGUMENTS(BATCH_PARAMETERS), &(size_t){0}, stream);
}

#if CUDA_VERSION >= 12080
static struct end end_of_operand(const CUmemcpy3DOperand *operand, CUextent3D extent,
                                 size_t element)
{
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
        CUoffset3D at = operand->op.array.offset;
        return (struct end){CU_MEMORYTYPE_ARRAY, .array = operand->op.array.array,
                            .x = at.x * element, .y = at.y, .z = at.z};
    }
    size_t row = operand->op.ptr.rowLength, rows = operand->op.ptr.layerHeight;
    return (struct end){CU_MEMORYTYPE_UNIFIED, operand->op.ptr.ptr,
                        .pitch = (row ? row : extent.width) * element,
                        .rows = rows ? rows : extent.height};
}

/* Lengths are in elements of the array if there is one, and else in bytes. */
TWINS(cuMemcpy3DWithAttributesAsync, _ptsz, (CUDA_MEMCPY3D_BATCH_OP *, what),
      (unsigned long long, flags), (CUstream, stream))
{
    bool has_array = what->dst.type == CU_MEMCPY_OPERAND_TYPE_ARRAY ||
                     what->src.type == CU_MEMCPY_OPERAND_TYPE_ARRAY;
    size_t element = has_array ? sizeof(float) : 1;
    CUextent3D extent = what->extent;
    return submit_copy(stream, end_of_operand(&what->dst, extent, element),
                       end_of_operand(&what->src, extent, element), extent.width * element,
                       extent.height, extent.depth);
}

TWINS(cuMemcpy3DBatchAsync, _ptsz, (size_t, count), (CUDA_MEMCPY3D_BATCH_OP *, operations),
      (size_t *, failed), (unsigned long long, flags), (CUstream, stream))
{
    BATCH(cuMemcpy3DWithAttributesAsync(&operations[i], flags, stream));
}

TWINS(cuMemcpy3DBatchAsync_v2, _ptsz, (size_t, count), (CUDA_MEMCPY3D_BATCH_OP *, operations),
      (unsigned long long, flags), (CUstream, stream))
{
    return cuMemcpy3DBatchAsync(count, operations, &(size_t){0}, flags, stream);
}

/* The only format here is bytes that are stored as they are. */
TWINS(cuMemBatchDecompressAsync, _ptsz, (CUmemDecompressParams *, what), (size_t, count),
      (unsigned, flags), (size_t *, failed), (CUstream, stream))
{
    BATCH(cuMemcpyAsync((CUdeviceptr)what[i].dst, (CUdeviceptr)what[i].src, what[i].srcNumBytes,
                        stream));
}
#endif
