/* Holds the counters. */
#include "core/model/totals.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"

PER_PROCESS struct totals totals;
static PER_PROCESS serial_t last_serial;

serial_t serial_next(void)
{
    ASSERT_LOCKED();
    return ++last_serial;
}

serial_t serial_last(void)
{
    ASSERT_LOCKED();
    return last_serial;
}
