/* What becomes of a loaded value. Correct kernels load much that nobody wrote, and then drop it. */
#pragma once

#include "rewriter/accesses.h"

/* Whether `value`, which the load has written, goes into a store that is sure to follow. */
bool value_is_sure_to_count(const struct function *function, const struct statement *load,
                            const struct access *access, struct symbol *value);
/* Whether the loaded value is only stored again, as when a struct is copied. */
bool is_only_copied(const struct access *access);
/* Whether the loaded value is only used as one side of a choice, as in `mask ? value : 0`. */
bool is_only_chosen_from(const struct access *access);
