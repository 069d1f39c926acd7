/* Walks over the entries of NVIDIA's fat binaries. */
#pragma once

#include "rewriter/rewriter.h"

enum fat_packing { PACKED_NOT, PACKED_LZ4, PACKED_ZSTD };

struct fat_entry {
    bool is_ptx, is_cubin;
    unsigned architecture;
    bool is_specific; /* it runs on this architecture alone, as sm_90a does */
    enum fat_packing packing;
    struct image contents;
    size_t unpacked_size;
    struct image header; /* for PTX, it ends with the assembler's options */
};

/* The size that its header states, or 0 if these bytes begin no fat binary. */
size_t fat_binary_size(struct image image);
/* Start with an offset of 0. False after the last entry, and at one that is damaged. */
bool fat_binary_next(struct image image, size_t *offset, struct fat_entry *entry);
