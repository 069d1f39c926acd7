/* How a kernel's threads wait for one another. */
#pragma once

#include "rewriter/parser.h"

enum barrier { NO_BARRIER, BARRIER_OF_BLOCK, BARRIER_OF_WARP, BARRIER_OF_SOME_LANES };

enum barrier barrier_of(const struct statement *statement);
/* Whether the barriers above are all that can order the kernel's accesses to shared memory. */
bool synchronisation_is_modelled(const struct kernel_syntax *syntax);
bool callees_have_barriers(const struct kernel_syntax *syntax);
