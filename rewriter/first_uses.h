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
/* The access without the elements at its ends that nothing uses. The compiler widens x, y, z to
 * four. */
struct access used_part_of(const struct access *access);
