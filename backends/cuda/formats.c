/* The sizes of array formats. They go by number, since older headers lack many of the names. */
#include "backends/cuda/formats.h"

#include "core/base/compiler.h"
#include "core/base/rounding.h"

static const struct format {
    CUarray_format first, last;
    unsigned bits; /* for each pixel */
    enum { PER_CHANNEL, PER_ELEMENT, IN_TILES, IN_PLANES } layout;
} formats[] = {
    {0x01, 0x01, 8, PER_CHANNEL},  /* UNSIGNED_INT8 */
    {0x02, 0x02, 16, PER_CHANNEL}, /* UNSIGNED_INT16 */
    {0x03, 0x03, 32, PER_CHANNEL}, /* UNSIGNED_INT32 */
    {0x08, 0x08, 8, PER_CHANNEL},  /* SIGNED_INT8 */
    {0x09, 0x09, 16, PER_CHANNEL}, /* SIGNED_INT16 */
    {0x0a, 0x0a, 32, PER_CHANNEL}, /* SIGNED_INT32 */
    {0x10, 0x10, 16, PER_CHANNEL}, /* HALF */
    {0x20, 0x20, 32, PER_CHANNEL}, /* FLOAT */
    {0xc0, 0xc2, 8, PER_CHANNEL},  /* UNORM_INT8X1 to X4 */
    {0xc3, 0xc5, 16, PER_CHANNEL}, /* UNORM_INT16X1 to X4 */
    {0xc6, 0xc8, 8, PER_CHANNEL},  /* SNORM_INT8X1 to X4 */
    {0xc9, 0xcb, 16, PER_CHANNEL}, /* SNORM_INT16X1 to X4 */
    {0x50, 0x50, 32, PER_ELEMENT}, /* UNORM_INT_101010_2 */
    {0x91, 0x92, 4, IN_TILES},     /* BC1 */
    {0x93, 0x96, 8, IN_TILES},     /* BC2, BC3 */
    {0x97, 0x98, 4, IN_TILES},     /* BC4 */
    {0x99, 0x9e, 8, IN_TILES},     /* BC5 to BC7 */
    {0xb0, 0xb0, 12, IN_PLANES},   /* NV12 */
    {0x9f, 0xa1, 24, IN_PLANES},   /* P010, P016 */
    {0xa2, 0xa2, 16, IN_PLANES},   /* NV16 */
    {0xa3, 0xa4, 32, IN_PLANES},   /* P210, P216 */
    {0xa5, 0xa5, 16, IN_PLANES},   /* YUY2 */
    {0xa6, 0xa9, 32, IN_PLANES},   /* Y210, Y216, AYUV, Y410 */
    {0xb1, 0xb1, 64, IN_PLANES},   /* Y416 */
    {0xb2, 0xb2, 24, IN_PLANES},   /* Y444_PLANAR8 */
    {0xb3, 0xb3, 48, IN_PLANES},   /* Y444_PLANAR10 */
    {0xb4, 0xb4, 24, IN_PLANES},   /* YUV444_8bit_SemiPlanar */
    {0xb5, 0xb5, 48, IN_PLANES},   /* YUV444_16bit_SemiPlanar */
};

static struct format format_of(CUarray_format number, unsigned channels)
{
    for (size_t i = 0; i < LENGTH(formats); i++) {
        struct format format = formats[i];
        format.bits *= format.layout == PER_CHANNEL ? channels : 1;
        if (number >= format.first && number <= format.last)
            return format;
    }
    return (struct format){0};
}

size_t cuda_element_size(CUarray_format number, unsigned channels)
{
    struct format format = format_of(number, channels);
    return format.layout <= PER_ELEMENT ? format.bits / 8 : 0;
}

static size_t level_bytes(const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    struct format format = format_of(shape->Format, shape->NumChannels);
    size_t tile = format.layout == IN_TILES ? 4 : 1;
    size_t width = round_up(shape->Width, tile);
    size_t height = shape->Height ? round_up(shape->Height, tile) : tile;
    return width * height * (shape->Depth ? shape->Depth : 1) * format.bits / 8;
}

/* Each level of a mipmap halves the sides, but keeps its layers and faces. */
size_t cuda_array_bytes(CUDA_ARRAY3D_DESCRIPTOR shape, unsigned levels)
{
    bool has_layers = shape.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
    size_t bytes = level_bytes(&shape);
    for (; levels > 1 && (shape.Width > 1 || shape.Height > 1 || (shape.Depth > 1 && !has_layers));
         levels--) {
        shape.Width = shape.Width > 1 ? shape.Width / 2 : 1;
        shape.Height /= 2;
        shape.Depth /= has_layers ? 1 : 2;
        bytes += level_bytes(&shape);
    }
    return bytes;
}
