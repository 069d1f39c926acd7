/* Counts kernel launches. */
#include "core/launches.h"

#include "core/engine.h"

void launches_made(const struct call *call, uint64_t count, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    engine_lock();
    engine.used = true;
    engine.totals.launches += count;
    engine_unlock();
}
