/* Takes a launch through the checks, and counts it. */
#include "core/events/launches.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/checks/access/arguments.h"
#include "core/checks/access/launch_limits.h"
#include "core/checks/access/staging.h"
#include "core/events/events.h"
#include "core/events/launch_checks.h"
#include "core/events/streams.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/pointer_scan.h"
#include "core/model/recent_launches.h"
#include "core/model/totals.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/scopes.h"
#include "core/stacks/stacks.h"

/* Counted as one that ran, so that the usual launch takes the lock only once. */
void launches_open(const struct call *call, const struct work *work,
                   const struct pointer_candidates *words, uintptr_t graph)
{
    recent_launches_add(call, work, words, graph);
    totals.launches++;
}

HOT NOINLINE void launch_begin(struct call *call, const struct launch *launch)
{
    if (call->captured)
        return;
    breadcrumb_prepare(call);
    call->hint = launch->function;
    struct work work = {stack_of(call), call->api, scope_name_kernel(kernel_name(launch->kernel))};
    struct unresolved unresolved;
    unresolved.count = 0;

    core_lock();
    order_enqueue(call);
    work.moment = call->moment;
    struct pointer_candidates words = recent_launches_room();
    candidates_of_arguments(&words, launch);
    staging_add_candidates(&words, launch->kernel);
    launch_checks_run(call, &work, &words, &unresolved);
    launches_open(call, &work, &words, 0);
    core_unlock();
    if (unresolved.count)
        arguments_resolve_unlocked(call, &work, &unresolved);
}

void launches_conclude(struct call *call, uint64_t count, enum outcome outcome)
{
    bool ran = outcome == OUTCOME_DONE, marked = ran && breadcrumb_drop(call);
    tracking_note_use();
    if (!ran || marked || count != 1) {
        core_lock();
        struct recent_launch *pending = recent_launch_at(call->moment);
        if (pending && !ran)
            pending->work.moment = 0;
        else if (pending)
            pending->has_breadcrumb = marked;
        totals.launches += (ran ? count : 0) - 1;
        core_unlock();
    }
    if (ran && options.fence && call->backend->queries.synchronize)
        wait_now(call, WAIT_FOR_STREAM);
}

HOT void launch_end(struct call *call, const struct launch *launch, enum outcome outcome)
{
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_LAUNCH, .launch = launch});
    if (outcome == OUTCOME_REFUSED || outcome == OUTCOME_FAILED ||
        call->backend->runtime.accepts_bad_launches)
        launch_limits_check(call, launch);
    if (!call->captured)
        launches_conclude(call, 1, outcome);
}
