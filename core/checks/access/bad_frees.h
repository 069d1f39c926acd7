/* Checks frees: double-free, invalid-free and mismatched-free. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The address lies in a live block. Returns whether the free is valid. */
bool bad_frees_check_live(const struct call *call, const struct release *release,
                          struct block *block);

/* The address lies in no live block. `freed` is the block that was there, or NULL. */
void bad_frees_report_not_live(const struct call *call, uintptr_t address,
                               const struct block *freed);
