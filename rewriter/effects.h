/* What a kernel does with each of its arguments, for the checks on the host. */
#pragma once

#include "rewriter/origins.h"

/* Fills in the uses of the arguments' roots, and the description's facts about arguments. */
void effects_find(const struct kernel_syntax *syntax, struct checked_kernel *description);
