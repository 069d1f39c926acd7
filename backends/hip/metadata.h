/* Reads the kernels of a code object through AMD's comgr, which the runtime has loaded. */
#pragma once

#include "core/interface/operations.h"

static inline uint64_t metadata_hash(const char *architecture)
{
    uint64_t packed = 1;
    while (*architecture)
        packed = 131 * packed + (unsigned char)*architecture++;
    return packed;
}

typedef void kernel_visitor(void *data, const struct kernel *kernel);

/* For the first three parameters, see bundle_open. Returns false if the image cannot be read. */
bool metadata_visit_kernels(const char *image, size_t size, const char *architecture,
                            kernel_visitor *visit, void *data);
