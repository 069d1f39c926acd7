/* Says whether the CPU can read the host memory that a copy uses. */
#pragma once

#include "core/model/blocks.h"

/* For memory that only the GPU may be able to reach. Its first and last byte are tried. */
bool readable_by_trial(uintptr_t start, size_t size);
/* Whether the bytes lie in a pinned block, which its runtime keeps open to the CPU. */
bool readable_by_promise(const struct block *block, uintptr_t start, size_t size);
