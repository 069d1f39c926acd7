/* What becomes of a loaded value. Correct kernels load much that nobody wrote, and then drop it. */
#pragma once

#include "rewriter/accesses.h"

/* Whether the register, which the load has written, has a share in a store that is sure to follow.
 */
bool value_is_sure_to_count(const struct function *function, const struct statement *load,
                            const struct access *access, struct symbol *value);
/* Whether nothing is done with what the access loads but to store it, as when a struct is copied.
 */
bool is_only_copied(const struct access *access);
/* Whether it is at most one side of a choice, as in `mask ? value : 0`. */
bool is_only_chosen_from(const struct access *access);
