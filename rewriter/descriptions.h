/* What the host is told of a checked kernel. */
#pragma once

#include "rewriter/output.h"

/* Also numbers the sites, and decides on the shadow. All that it returns lies in `lasting`. */
struct checked_kernel *describe_kernel(struct output *output, const struct kernel_syntax *syntax,
                                       struct workspace *lasting);
