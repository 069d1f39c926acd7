/* The checks that each access lies within the bounds of its origin, and is aligned. */
#pragma once

#include "rewriter/output.h"

/*
 * Emits the checks of the region that begins with the statement, and tells each of its accesses how
 * to obey them. Returns the statement after the region. A first statement with nothing to check is
 * a region by itself.
 */
struct statement *check_region(struct output *output, const struct function *function,
                               struct statement *first);
