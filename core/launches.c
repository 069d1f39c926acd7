/* Counts kernel launches. */
#include "core/launches.h"

#include "core/engine.h"
#include "core/graphs.h"

void launch_begin(struct call *call, struct launch *launch)
{
    (void)call;
    (void)launch;
}

void launch_end(struct call *call, const struct launch *launch, enum outcome outcome)
{
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_LAUNCH, .launch = launch});
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    engine_lock();
    engine.used = true;
    engine.totals.launches++;
    engine_unlock();
}
