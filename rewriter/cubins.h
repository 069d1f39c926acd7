/* Reads a cubin, which is an ELF file. One that was built with line information carries its PTX. */
#pragma once

#include "rewriter/rewriter.h"
#include "rewriter/workspace.h"

bool is_cubin(struct image image);
/* As its header tells. */
size_t cubin_size(const void *cubin);
/* Empty if it has none of this name. */
struct image cubin_section(struct image cubin, const char *name);

/* A cubin's PTX lacks the lines of the source, but two tables lead from it to those. */
struct cubin_lines;
struct cubin_lines *cubin_lines_read(struct workspace *workspace, struct image cubin);
/* The frames of a line of the PTX, or NULL. The outermost has no function. */
const struct kernel_frame *cubin_lines_find(const struct cubin_lines *lines, uint32_t ptx_line);
