/*
 * Checks both sides of a copy: out-of-bounds, use-after-free and copy-direction. Call these
 * without the lock.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Before the copy. Also fills in the members of each side that say where it lies. */
void copy_bounds_check(struct call *call, struct copy *copy);
/* The runtime has refused the copy: reports a side that leaves its `foreign` memory. */
void copy_bounds_explain_refusal(struct call *call, struct copy *copy);
/* As copy_bounds_check, for one of the two sides alone. */
void copy_bounds_check_side(struct call *call, const struct copy *copy, struct side *side);
