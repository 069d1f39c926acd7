/* Checks frees: double-free, invalid-free and mismatched-free. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The checks alone, which need the lock. The first says whether the free is in order. */
bool bad_frees_check_live(const struct call *call, const struct release *release,
                          struct block *block);

void bad_frees_report_not_live(const struct call *call, uintptr_t address,
                               const struct block *freed);
