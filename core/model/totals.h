/* How many operations of each sort the process has made. Needs the lock. */
#pragma once

#include "core/interface/counters.h"

#include <stdint.h>

extern struct totals {
    uint64_t allocations, frees, copies, memsets, launches, resources;
    uint64_t uploads;         /* those of the copies that come from the host */
    serial_t newest_uncached; /* of the blocks that no framework's pool has made */
} totals;

/* Changes whenever work is queued that could write to device memory. */
uint64_t totals_of_writers(void);

/* For a block or a resource that is being made. */
serial_t serial_next(void);
/* Of the newest block or resource, or 0. It may be read without the lock, as at exit. */
serial_t serial_last(void);
