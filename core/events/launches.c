/* Takes a launch through the checks, and counts it. */
#include "core/events/launches.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/arguments.h"
#include "core/checks/access/conflicts.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/launch_limits.h"
#include "core/checks/access/staging.h"
#include "core/checks/access/tensor_zones.h"
#include "core/checks/inside/launch_records.h"
#include "core/events/checked_launches.h"
#include "core/events/events.h"
#include "core/events/graphs.h"
#include "core/events/launch_checks.h"
#include "core/events/streams.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/candidates.h"
#include "core/model/captures.h"
#include "core/model/order.h"
#include "core/model/pointer_scan.h"
#include "core/model/recent_launches.h"
#include "core/model/totals.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/scopes.h"
#include "core/stacks/stacks.h"
#include "core/strict/tensor_poison.h"

/* The launch is counted now as one kernel that ran, so that it usually takes the lock only once. */
void launches_open_locked(const struct call *call, const struct work *work,
                          const struct pointer_candidates *words, uintptr_t graph)
{
    ASSERT_LOCKED();
    recent_launches_add(call, work, words, graph);
    totals.launches++;
}

static void check_arguments(struct call *call, const struct launch *launch, struct work *work,
                            struct unresolved *unresolved)
{
    SCOPED_LOCK;
    order_enqueue(call);
    work->moment = call->moment;
    struct pointer_candidates words = recent_launches_room();
    candidates_of_arguments(&words, launch);
    staging_add_candidates(&words, launch->kernel);
    launch_checks_run(call, work, launch->kernel, launch->checked, &words, unresolved);
    conflicts_check_launch(call, work, launch, &words);
    launches_open_locked(call, work, &words, 0);
}

COLD static void note_capture(struct call *call, const struct launch *launch)
{
    struct work work = {
        .stack = stack_of(call), .api = call->api, .kernel = kernel_name(launch->kernel)};
    SCOPED_LOCK;
    captures_note_kernel(&work);
}

HOT NOINLINE void launch_begin(struct call *call, const struct launch *launch)
{
    ASSERT_UNLOCKED();
    if (call->captured) {
        note_capture(call, launch);
        return;
    }
    early_reads_end_all();
    breadcrumb_prepare(call);
    call->hint = launch->function;
    struct work work = {.stack = stack_of(call),
                        .api = call->api,
                        .kernel = scope_name_kernel(kernel_name(launch->kernel))};
    struct unresolved unresolved; /* an initialiser would clear kilobytes at each launch */
    unresolved.count = 0;
    struct launch_record *record = launch->checked ? checked_launch_begin(call, launch) : NULL;
    check_arguments(call, launch, &work, &unresolved);
    if (record)
        checked_launch_enqueued(record, launch, &work);
    if (unresolved.count)
        arguments_resolve_unlocked(call, &work, &unresolved);
    tensor_poison_await(call);
}

/* Replaces what launches_open_locked has assumed. */
static void correct(const struct call *call, bool ran, uint64_t count, bool has_breadcrumb)
{
    SCOPED_LOCK;
    struct recent_launch *recent = recent_launch_at(call->moment);
    if (recent && ran)
        recent->has_breadcrumb = has_breadcrumb;
    else if (recent)
        recent->work.moment = 0;
    totals.launches--;
    if (ran)
        totals.launches += count;
}

void launches_conclude(struct call *call, uint64_t count, enum outcome outcome)
{
    ASSERT_UNLOCKED();
    bool ran = outcome == OUTCOME_DONE, has_breadcrumb = ran && breadcrumb_drop(call);
    tracking_note_use();
    if (!ran || has_breadcrumb || count != 1)
        correct(call, ran, count, has_breadcrumb);
    tensor_zones_after_launch(call);
    if (ran && options.fence && call->backend->queries.synchronize)
        wait_now(call, WAIT_FOR_STREAM);
}

HOT void launch_end(struct call *call, const struct launch *launch, enum outcome outcome)
{
    if (capture_takes_step(call, outcome))
        capture_add_step(call, (struct step){STEP_LAUNCH, .launch = launch});
    if (outcome == OUTCOME_REFUSED || outcome == OUTCOME_FAILED ||
        call->backend->runtime.accepts_bad_launches)
        launch_limits_check(call, launch);
    if (!call->captured && outcome == OUTCOME_DONE && options_look_inside_kernels())
        checked_launch_count(launch);
    if (!call->captured)
        launches_conclude(call, 1, outcome);
}
