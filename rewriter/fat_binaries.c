/* NVIDIA does not document the format. These layouts hold from CUDA 11 to 13. */
#include "rewriter/fat_binaries.h"

#include <string.h>

struct header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, unknown;
    uint16_t minor, major;
    uint32_t architecture, name, name_size;
    uint64_t flags, zero, unpacked_size;
};

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_SPECIFIC = 0x100000
};

static bool read_header(struct image image, struct header *header)
{
    const uint32_t magic = 0xba55ed50;
    if (image.size < sizeof *header || memcmp(image.bytes, &magic, sizeof magic) != 0)
        return false;
    memcpy(header, image.bytes, sizeof *header);
    return header->header_size >= sizeof *header && header->size < SIZE_MAX / 2;
}

size_t fat_binary_size(struct image image)
{
    struct header header;
    return read_header(image, &header) ? header.header_size + header.size : 0;
}

bool fat_binary_next(struct image image, size_t *offset, struct fat_entry *found)
{
    struct header header;
    struct entry entry;
    size_t end = fat_binary_size(image);
    if (!read_header(image, &header) || end > image.size)
        return false;
    size_t at = *offset ? *offset : header.header_size;
    if (end - at < sizeof entry)
        return false;
    const char *start = (const char *)image.bytes + at;
    memcpy(&entry, start, sizeof entry);
    if (entry.header_size < sizeof entry || entry.header_size > end - at ||
        entry.size > end - at - entry.header_size || entry.packed_size > entry.size)
        return false;
    enum fat_packing packing = entry.flags & FLAG_ZSTD  ? PACKED_ZSTD
                               : entry.flags & FLAG_LZ4 ? PACKED_LZ4
                                                        : PACKED_NOT;
    *found = (struct fat_entry){
        .is_ptx = entry.kind == KIND_PTX,
        .is_cubin = entry.kind == KIND_CUBIN,
        .architecture = entry.architecture,
        .is_specific = entry.flags & FLAG_SPECIFIC,
        .packing = packing,
        .contents = {start + entry.header_size, packing ? entry.packed_size : entry.size},
        .unpacked_size = entry.unpacked_size,
        .header = {start, entry.header_size}};
    *offset = at + entry.header_size + entry.size;
    return true;
}
