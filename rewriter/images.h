/* Finds the PTX that is the source of the code that a GPU would run from an image. */
#pragma once

#include "rewriter/rewriter.h"
#include "rewriter/workspace.h"

struct ptx_source {
    struct image text;
    struct image cubin;  /* that carried the text, if one did */
    bool forbids_fusion; /* the assembler was told not to fuse products and sums */
};

struct ptx_sources {
    struct ptx_source *items;
    size_t count;
    enum obstacle obstacle; /* why an image gave no PTX */
    bool has_other_code;    /* such an image has code; the one that the linker adds has none */
};

size_t image_size(const void *image);
void image_add_sources(struct workspace *workspace, struct ptx_sources *sources, struct image image,
                       unsigned architecture);
