/* Hooks on every copy and memset. */
#include "backends/hip/copies.h"

#include "backends/common/batches.h"
#include "backends/hip/hooks.h"
#include "backends/hip/modules.h"
#include "backends/hip/streams.h"

static struct side host(const void *address)
{
    return side_at(STATED_HOST, (uintptr_t)address);
}

static struct side device(const void *address)
{
    return side_at(STATED_DEVICE, (uintptr_t)address);
}

static struct side unified(const void *address)
{
    return side_at(STATED_NOTHING, (uintptr_t)address);
}

static struct side array(const void *handle, size_t x, size_t y)
{
    return (struct side){.stated = STATED_ARRAY, .address = (uintptr_t)handle, .x = x, .y = y};
}

static struct side target(const void *address, hipMemcpyKind kind)
{
    if (kind == hipMemcpyHostToHost || kind == hipMemcpyDeviceToHost)
        return host(address);
    return kind >= hipMemcpyDefault ? unified(address) : device(address);
}

static struct side source(const void *address, hipMemcpyKind kind)
{
    if (kind == hipMemcpyHostToHost || kind == hipMemcpyHostToDevice)
        return host(address);
    return kind >= hipMemcpyDefault ? unified(address) : device(address);
}

static struct side pitched(struct side side, size_t pitch)
{
    return side_shifted(side, 0, 0, 0, pitch, 0);
}

static struct copy rows(struct side to, struct side from, size_t width, size_t height)
{
    return (struct copy){.to = to, .from = from, .extent = {width, height, 1}};
}

struct copy hip_describe_linear(void *to, const void *from, size_t size, hipMemcpyKind kind)
{
    return copy_linear(target(to, kind), source(from, kind), size);
}

static struct side variable(struct call *call, const void *symbol, size_t offset)
{
    return (struct side){
        .stated = STATED_NOTHING, .address = hip_variable(call, symbol), .x = offset};
}

struct copy hip_describe_to_symbol(struct call *call, const void *symbol, const void *from,
                                   size_t size, size_t offset, hipMemcpyKind kind)
{
    return copy_linear(variable(call, symbol, offset), source(from, kind), size);
}

struct copy hip_describe_from_symbol(struct call *call, void *to, const void *symbol, size_t size,
                                     size_t offset, hipMemcpyKind kind)
{
    return copy_linear(target(to, kind), variable(call, symbol, offset), size);
}

/* Where an array takes part, widths are in its elements. */
static size_t element_size(const void *first_array, const void *second_array)
{
    const void *either = first_array ? first_array : second_array;
    return either ? resource_element_size((uintptr_t)either) : 1;
}

static struct side volume(struct side side, hipPitchedPtr shape, const void *handle, hipPos at)
{
    if (handle)
        return side_shifted(array(handle, 0, 0), at.x * element_size(handle, NULL), at.y, at.z, 0,
                            0);
    return side_shifted(side, at.x, at.y, at.z, shape.pitch, shape.ysize);
}

#define VOLUMES(d, kind)                                                                        \
    ((struct copy){                                                                             \
        .to = volume(target((d)->dstPtr.ptr, kind), (d)->dstPtr, (d)->dstArray, (d)->dstPos),   \
        .from = volume(source((d)->srcPtr.ptr, kind), (d)->srcPtr, (d)->srcArray, (d)->srcPos), \
        .extent = {(d)->extent.width * element_size((d)->dstArray, (d)->srcArray),              \
                   (d)->extent.height, (d)->extent.depth}})

struct copy hip_describe_3d(const hipMemcpy3DParms *description)
{
    return description ? VOLUMES(description, description->kind) : (struct copy){0};
}

static struct copy describe_peer_3d(const struct hip_peer_copy_3d *description)
{
    return description ? copy_between_peers(VOLUMES(description, hipMemcpyDeviceToDevice))
                       : (struct copy){0};
}

static struct side typed_side(int type, const void *host_address, const void *device_address,
                              const void *handle)
{
    bool old = hip_release() < 600;
    if (type == (old ? HIP5_HOST : HIP6_HOST))
        return host(host_address);
    if (type == (old ? HIP5_ARRAY : HIP6_ARRAY))
        return array(handle, 0, 0);
    return type == (old ? HIP5_DEVICE : HIP6_DEVICE) ? device(device_address)
                                                     : unified(device_address);
}

struct copy hip_describe_driver_3d(const void *description)
{
    const struct hip5_copy_3d *narrow = description;
    const struct hip6_copy_3d *wide = description;
    if (!description)
        return (struct copy){0};
    return hip_release() < 600 ? DRIVER_COPY_3D(narrow) : DRIVER_COPY_3D(wide);
}

static struct copy describe_driver_2d(const hip_Memcpy2D *description)
{
    return description ? DRIVER_COPY_2D(description) : (struct copy){0};
}

static struct copy fill(const void *address, size_t pitch, size_t width, size_t height)
{
    return copy_fill((uintptr_t)address, pitch, width, height);
}

static struct copy fill_volume(hipPitchedPtr shape, hipExtent extent)
{
    struct copy copy = fill(shape.ptr, shape.pitch, extent.width, extent.height);
    copy.extent.depth = extent.depth;
    /* Without gaps between rows, the runtime fills one run of bytes and ignores ysize. */
    copy.to.rows = shape.pitch == extent.width ? 0 : shape.ysize;
    return copy;
}

#define COPY_HOOK(name, queue, asynchronous, description, ...) \
    HIP_TWINS(name, __VA_ARGS__) COPY_BODY(queue, asynchronous, description, __VA_ARGS__)
#define COPY(name, description, ...) COPY_HOOK(name, NULL, false, description, __VA_ARGS__)
/* A function, and the one that differs from it by taking a stream at the end. */
#define COPIES(name, description, ...)   \
    COPY(name, description, __VA_ARGS__) \
    COPY_HOOK(name##Async, stream, true, description, __VA_ARGS__, (hipStream_t, stream))

/* clang-format off */
#define KIND (hipMemcpyKind, kind)
#define LINEAR (void *, to), (const void *, from), (size_t, size), KIND
COPIES(hipMemcpy, hip_describe_linear(to, from, size, kind), LINEAR)
COPY_HOOK(hipMemcpyWithStream, stream, false, hip_describe_linear(to, from, size, kind),
          LINEAR, (hipStream_t, stream))
COPIES(hipMemcpyHtoD, copy_linear(device(to), host(from), size), (void *, to), (void *, from), (size_t, size))
COPIES(hipMemcpyDtoH, copy_linear(host(to), device(from), size), (void *, to), (void *, from), (size_t, size))
COPIES(hipMemcpyDtoD, copy_linear(device(to), device(from), size), (void *, to), (void *, from), (size_t, size))
COPIES(hipMemcpyPeer, copy_between_peers(copy_linear(device(to), device(from), size)),
       (void *, to), (int, to_device), (const void *, from), (int, from_device), (size_t, size))
COPIES(hipMemcpyToSymbol, hip_describe_to_symbol(call, symbol, from, size, offset, kind),
       (const void *, symbol), (const void *, from), (size_t, size), (size_t, offset), KIND)
COPIES(hipMemcpyFromSymbol, hip_describe_from_symbol(call, to, symbol, size, offset, kind),
       (void *, to), (const void *, symbol), (size_t, size), (size_t, offset), KIND)

#define AREA (size_t, width), (size_t, height), KIND
COPIES(hipMemcpy2D, rows(pitched(target(to, kind), to_pitch), pitched(source(from, kind), pitch), width, height),
       (void *, to), (size_t, to_pitch), (const void *, from), (size_t, pitch), AREA)
COPIES(hipMemcpy2DToArray, rows(array(to, x, y), pitched(source(from, kind), pitch), width, height),
       (hipArray_t, to), (size_t, x), (size_t, y), (const void *, from), (size_t, pitch), AREA)
COPIES(hipMemcpy2DFromArray, rows(pitched(target(to, kind), pitch), array(from, x, y), width, height),
       (void *, to), (size_t, pitch), (hipArray_const_t, from), (size_t, x), (size_t, y), AREA)
COPY(hipMemcpy2DArrayToArray, rows(array(to, to_x, to_y), array(from, x, y), width, height),
     (hipArray_t, to), (size_t, to_x), (size_t, to_y), (hipArray_const_t, from), (size_t, x), (size_t, y), AREA)
COPIES(hipMemcpyParam2D, describe_driver_2d(what), (const hip_Memcpy2D *, what))
COPY(hipDrvMemcpy2DUnaligned, describe_driver_2d(what), (const hip_Memcpy2D *, what))
COPIES(hipMemcpy3D, hip_describe_3d(what), (const hipMemcpy3DParms *, what))
COPIES(hipMemcpy3DPeer, describe_peer_3d(what), (const struct hip_peer_copy_3d *, what))
COPIES(hipDrvMemcpy3D, hip_describe_driver_3d(what), (const HIP_MEMCPY3D *, what))

COPY(hipMemcpyToArray, copy_wrapping(array(to, x, y), source(from, kind), size),
     (hipArray_t, to), (size_t, x), (size_t, y), (const void *, from), (size_t, size), KIND)
COPY(hipMemcpyFromArray, copy_wrapping(target(to, kind), array(from, x, y), size),
     (void *, to), (hipArray_const_t, from), (size_t, x), (size_t, y), (size_t, size), KIND)
COPIES(hipMemcpyHtoA, copy_linear(array(to, x, 0), host(from), size),
       (hipArray_t, to), (size_t, x), (const void *, from), (size_t, size))
COPIES(hipMemcpyAtoH, copy_linear(host(to), array(from, x, 0), size),
       (void *, to), (hipArray_t, from), (size_t, x), (size_t, size))
COPY(hipMemcpyDtoA, copy_linear(array(to, x, 0), device(from), size),
     (hipArray_t, to), (size_t, x), (void *, from), (size_t, size))
COPY(hipMemcpyAtoD, copy_linear(device(to), array(from, x, 0), size),
     (void *, to), (hipArray_t, from), (size_t, x), (size_t, size))
COPY(hipMemcpyAtoA, copy_linear(array(to, to_x, 0), array(from, x, 0), size),
     (hipArray_t, to), (size_t, to_x), (hipArray_t, from), (size_t, x), (size_t, size))

COPIES(hipMemset, fill(to, 0, size, 1), (void *, to), (int, value), (size_t, size))
COPIES(hipMemset2D, fill(to, pitch, width, height),
       (void *, to), (size_t, pitch), (int, value), (size_t, width), (size_t, height))
COPIES(hipMemset3D, fill_volume(to, extent), (hipPitchedPtr, to), (int, value), (hipExtent, extent))
#define MEMSETS(bits, type) \
    COPIES(hipMemsetD##bits, fill(to, 0, count * sizeof value, 1), (void *, to), (type, value), (size_t, count)) \
    COPIES(hipMemsetD2D##bits, fill(to, pitch, width, height), \
           (void *, to), (size_t, pitch), (type, value), (size_t, width), (size_t, height))
MEMSETS(8, unsigned char)
MEMSETS(16, unsigned short)
MEMSETS(32, int)
/* clang-format on */

HIP_HOOK(hipMemcpyBatchAsync, (void **, to), (void **, from), (size_t *, sizes), (size_t, count),
         (void *, attributes), (size_t *, starts), (size_t, attribute_count), (size_t *, failed),
         (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    hipError_t result =
        FORWARD(to, from, sizes, count, attributes, starts, attribute_count, failed, stream);
    for (size_t i = 0; to && from && sizes && i < count; i++)
        batch_member_copied(call, copy_linear(unified(to[i]), unified(from[i]), sizes[i]),
                            batch_source_order(attributes, starts, attribute_count, i),
                            OUTCOME(result));
    return result;
}

static const void *array_of(const struct hip_operand *operand)
{
    return operand->type == OPERAND_ARRAY ? operand->address : NULL;
}

static struct side operand_side(const struct hip_operand *operand, size_t element)
{
    hipPitchedPtr shape = {.pitch = operand->row_length * element, .ysize = operand->rows};
    return volume(unified(operand->address), shape, array_of(operand),
                  array_of(operand) ? operand->offset : (hipPos){0});
}

HIP_HOOK(hipMemcpy3DBatchAsync, (size_t, count), (struct hip_batch_operation *, operations),
         (size_t *, failed), (unsigned long long, flags), (hipStream_t, stream))
{
    hip_use_stream(call, stream);
    hipError_t result = FORWARD(count, operations, failed, flags, stream);
    for (size_t i = 0; operations && i < count; i++) {
        const struct hip_batch_operation *each = &operations[i];
        size_t element = element_size(array_of(&each->to), array_of(&each->from));
        struct copy copy = {
            .to = operand_side(&each->to, element),
            .from = operand_side(&each->from, element),
            .extent = {each->extent.width * element, each->extent.height, each->extent.depth}};
        batch_member_copied(call, copy, each->order, OUTCOME(result));
    }
    return result;
}
