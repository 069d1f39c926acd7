/* Feeds the model of order, and runs the checks that had to wait for work to finish. */
#include "core/events/streams.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/checks/access/pending_copies.h"
#include "core/events/events.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/captures.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "core/model/traffic.h"
#include "core/strict/sweeps.h"

static struct event_state *state_of(uintptr_t event)
{
    struct resource *resource = event ? resources_find((struct handle){.value = event}) : NULL;
    return resource ? &resource->event : NULL;
}

void wait_begin(struct wait *wait)
{
    core_lock();
    wait->until = order_now();
    traffic_note_wait();
    core_unlock();
}

NOINLINE void wait_end(struct call *call, const struct wait *wait, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    core_lock();
    pending_copies_drop_unsure();
    if (wait->kind == WAIT_FOR_EVENT)
        order_finish_event(state_of(wait->event));
    else if (wait->kind == WAIT_FOR_STREAM)
        order_finish_stream(call, wait->until);
    else
        order_finish_device(call, wait->until);
    bool has_downloads = pending_copies_check_finished();
    core_unlock();
    if (has_downloads)
        pending_copies_compare_downloads_unlocked();
    sweep_finished(call);
}

void stream_drained(struct call *call)
{
    core_lock();
    order_enqueue(call); /* which brings in the streams that this one waits for */
    core_unlock();
    wait_end(call, &(struct wait){WAIT_FOR_STREAM, .until = call->moment}, OUTCOME_DONE);
}

NOINLINE bool wait_now(struct call *call, enum wait_kind kind)
{
    const struct backend *backend = call->backend;
    bool whole_device = kind == WAIT_FOR_DEVICE;
    if (call->captured || (whole_device && backend->queries.synchronize && captures_are_open()) ||
        (whole_device && backend->queries.has_open_capture && backend->queries.has_open_capture()))
        return false;
    struct wait wait = {kind};
    wait_begin(&wait);
    bool done = !backend->queries.synchronize || backend->queries.synchronize(call, whole_device);
    wait_end(call, &wait, done ? OUTCOME_DONE : OUTCOME_FAILED);
    return done;
}

void event_recorded(struct call *call, uintptr_t event, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    core_lock();
    struct event_state *state = state_of(event);
    if (state && state->everything_until != UINT64_MAX)
        order_record(call, state);
    core_unlock();
}

void event_awaited(struct call *call, uintptr_t event, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    core_lock();
    order_wait(call, state_of(event));
    core_unlock();
}

void event_escaped(uintptr_t event)
{
    core_lock();
    struct event_state *state = state_of(event);
    if (state)
        *state = (struct event_state){.everything_until = UINT64_MAX};
    core_unlock();
}

void stream_signals_host(struct call *call, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE)
        return;
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_SIGNAL});
    if (call->captured)
        return;
    core_lock();
    order_assume_finished(call);
    pending_copies_expect_writes(call->moment);
    core_unlock();
}

void streams_assume_finished(void)
{
    core_lock();
    order_assume_finished(NULL);
    core_unlock();
}
