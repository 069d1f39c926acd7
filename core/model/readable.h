/* Says whether the CPU can read the host memory that a copy uses. Needs the lock. */
#pragma once

#include "core/model/blocks.h"

/* Whether the bytes lie in a pinned block, which its runtime keeps open to the CPU. */
bool readable_by_promise(const struct block *block, uintptr_t start, size_t size);
