/* What a kernel does with each of its arguments, for the checks on the host. */
#pragma once

#include "rewriter/origins.h"

/*
 * Notes in each argument's origin how it is used, and fills in the description's
 * untouched_arguments and has_other_addresses.
 */
void effects_find(const struct kernel_syntax *syntax, struct checked_kernel *description);
