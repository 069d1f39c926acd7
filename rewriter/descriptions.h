/* What the host is told of a checked kernel. */
#pragma once

#include "rewriter/output.h"

/*
 * Also numbers the statements' sites, and decides whether the kernel gets a shadow. The description
 * is allocated in `lasting`.
 */
struct checked_kernel *describe_kernel(struct output *output, const struct kernel_syntax *syntax,
                                       struct workspace *lasting);
