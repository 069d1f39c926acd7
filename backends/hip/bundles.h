/* Finds the GPU's code object in what hipcc embeds or writes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct code_object {
    const char *bytes; /* an ELF file, or NULL if there is none */
    size_t size;
    void *inflated;  /* to be freed */
    bool is_a_guess; /* the bundle has several, and none is named for this architecture */
};

/*
 * The image is an offload bundle, a compressed one, or a code object itself. SIZE_MAX for the size
 * trusts the image. The architecture is a name such as gfx90a.
 */
struct code_object bundle_open(const char *image, size_t size, const char *architecture);
