/* Holds the counters. */
#include "core/model/totals.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/interface/counters.h"

#include <stdatomic.h>

PER_PROCESS struct totals totals;
static PER_PROCESS _Atomic serial_t last_serial;

serial_t serial_next(void)
{
    ASSERT_LOCKED();
    serial_t serial = last_serial + 1;
    atomic_store_explicit(&last_serial, serial, memory_order_relaxed);
    return serial;
}

serial_t serial_last(void)
{
    return last_serial;
}

uint64_t totals_of_writers(void)
{
    return totals.launches + totals.copies + totals.memsets;
}
