/* The PTX in a cubin lacks .loc directives, but two tables lead from its lines to the source. */
#pragma once

#include "rewriter/rewriter.h"
#include "rewriter/workspace.h"

struct cubin_lines;
struct cubin_lines *cubin_lines_read(struct workspace *workspace, struct image cubin);
/* Returns the frames of a line of the PTX, or NULL. The outermost frame has no function. */
const struct kernel_frame *cubin_lines_find(const struct cubin_lines *lines, uint32_t ptx_line);
