/* Checks both sides of a copy: out-of-bounds, use-after-free and copy-direction. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Also fills in the place of each side. Call it without the lock. */
void copy_bounds_check(struct call *call, struct copy *copy);
/* The runtime has refused the copy: reports this side if it leaves its memory. Needs the lock. */
void copy_bounds_explain_refusal(struct call *call, struct copy *copy);
