/* Finds the PTX that is the source of the code that a GPU would run from an image. */
#pragma once

#include "rewriter/rewriter.h"
#include "rewriter/workspace.h"

struct ptx_source {
    struct image text;
    struct image cubin;  /* that carried it, if one did */
    bool forbids_fusion; /* of products and sums, by an option of the assembler's */
};

struct ptx_sources {
    struct ptx_source *items;
    size_t count;
    enum obstacle obstacle; /* of an image that gave none */
    bool has_other_code;    /* in such an image; the linker's own is empty */
};

size_t image_size(const void *image);
void image_add_sources(struct workspace *workspace, struct ptx_sources *sources, struct image image,
                       unsigned architecture);
