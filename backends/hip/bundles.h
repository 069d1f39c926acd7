/* Finds the GPU's code object in what hipcc embeds or writes. */
#pragma once

#include <stddef.h>

struct code_object {
    const char *bytes; /* an ELF file, or NULL if there is none */
    size_t size;
    void *inflated; /* to be freed */
};

/*
 * The image is an offload bundle, a compressed one, or a code object itself. All targets of a
 * bundle have the same kernels, so any one will do. SIZE_MAX for the size trusts the image.
 */
struct code_object bundle_open(const char *image, size_t size);
