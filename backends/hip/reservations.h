/*
 * The ranges of addresses that guarded blocks have given up. They never go back to the runtime:
 * ROCm 6.3 remembers a freed range, and crashes when a later one overlaps it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What to reserve for this many bytes. Few sizes are used, so that a range soon fits again. */
size_t reservation_size(size_t bytes);
/* The start of a range that was kept for this many bytes, or 0. */
uintptr_t reservation_take(size_t bytes);
void reservation_keep(uintptr_t start, size_t bytes);
