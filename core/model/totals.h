/* How many operations of each sort the process has made. Needs the lock. */
#pragma once

#include "core/model/resources.h"

#include <stdint.h>

extern struct totals {
    uint64_t allocations, frees, copies, memsets, launches, resources;
} totals;
