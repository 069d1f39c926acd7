/* Takes a launch through the checks, and counts it. */
#include "core/launches.h"

#include "core/arguments.h"
#include "core/breadcrumbs.h"
#include "core/engine.h"
#include "core/graphs.h"
#include "core/launch_limits.h"
#include "core/options.h"
#include "core/order.h"
#include "core/pending.h"
#include "core/scopes.h"
#include "core/stacks.h"
#include "core/staging.h"
#include "core/streams.h"

/* Counted as one that ran, so that the usual launch takes the lock only once. */
void launches_open(const struct call *call, const struct work *work, const struct words *words,
                   uintptr_t graph)
{
    pending_add(call, work, words, graph);
    engine.totals.launches++;
}

HOT APART void launch_begin(struct call *call, const struct launch *launch)
{
    if (call->captured)
        return;
    breadcrumb_prepare(call);
    call->hint = launch->function;
    struct work work = {stack_of(call), call->api, scope_name_kernel(kernel_name(launch->kernel))};
    struct doubts doubts;
    doubts.count = 0;

    engine_lock();
    order_enqueue(call);
    work.moment = call->moment;
    struct words words = pending_room();
    words_of_arguments(&words, launch);
    staging_add_words(&words, launch->kernel);
    arguments_scan(call, &work, &words, &doubts);
    launches_open(call, &work, &words, 0);
    engine_unlock();
    if (doubts.count)
        arguments_settle(call, &work, &doubts);
}

void launches_conclude(struct call *call, uint64_t count, enum outcome outcome)
{
    bool ran = outcome == OUTCOME_DONE, marked = ran && breadcrumb_drop(call);
    engine_note_use();
    if (!ran || marked || count != 1) {
        engine_lock();
        struct pending *pending = pending_at(call->moment);
        if (pending && !ran)
            pending->work.moment = 0;
        else if (pending)
            pending->has_breadcrumb = marked;
        engine.totals.launches += (ran ? count : 0) - 1;
        engine_unlock();
    }
    if (ran && options.fence && call->backend->synchronize)
        wait_now(call, WAIT_FOR_STREAM);
}

HOT void launch_end(struct call *call, const struct launch *launch, enum outcome outcome)
{
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_LAUNCH, .launch = launch});
    if (outcome == OUTCOME_REFUSED || outcome == OUTCOME_FAILED ||
        call->backend->accepts_bad_launches)
        launch_limits_check(call, launch);
    if (!call->captured)
        launches_conclude(call, 1, outcome);
}
