/* Feeds the model of stream order, and runs the checks that had to wait for work to finish. */
#include "core/events/streams.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/access/tensor_zones.h"
#include "core/checks/inside/violations.h"
#include "core/events/events.h"
#include "core/events/graphs.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/captures.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "core/model/traffic.h"
#include "core/strict/sweeps.h"
#include "core/strict/tensor_poison.h"

/* As everything_until, it makes an event stand for all work, whenever that is enqueued. */
#define FOREVER UINT64_MAX

static struct event_state *state_of(uintptr_t event)
{
    struct resource *resource = event ? resources_find((struct handle){.value = event}) : NULL;
    return resource ? &resource->event : NULL;
}

void wait_begin(struct wait *wait)
{
    SCOPED_LOCK;
    wait->until = order_now();
    traffic_note_wait();
}

/* Says whether downloads have finished whose bytes are to be compared. */
static bool finish_work(struct call *call, const struct wait *wait)
{
    SCOPED_LOCK;
    if (wait->kind != WAIT_FOR_EVENT) /* a pool polls events, which is no wait */
        traffic_note_wait_over();
    violations_collect();
    pending_copies_drop_unsure();
    if (wait->kind == WAIT_FOR_EVENT)
        order_finish_event(state_of(wait->event));
    else if (wait->kind == WAIT_FOR_STREAM)
        order_finish_stream(call, wait->until);
    else
        order_finish_device(call, wait->until);
    early_reads_end_finished_locked();
    tensor_zones_judge_locked();
    return pending_copies_check_finished();
}

NOINLINE void wait_end(struct call *call, const struct wait *wait, enum outcome outcome)
{
    if (outcome == OUTCOME_DEVICE_FAULT)
        early_reads_end_all();
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    if (finish_work(call, wait))
        pending_copies_compare_downloads_unlocked();
    sweep_finished(call);
}

static void enqueue(struct call *call)
{
    SCOPED_LOCK;
    order_enqueue(call);
}

void stream_drained(struct call *call)
{
    enqueue(call); /* this brings in the streams that the call's stream waits for */
    wait_end(call, &(struct wait){WAIT_FOR_STREAM, .until = call->moment}, OUTCOME_DONE);
}

NOINLINE bool wait_now(struct call *call, enum wait_kind kind)
{
    ASSERT_UNLOCKED();
    const struct runtime_queries *queries = &call->backend->queries;
    bool whole_device = kind == WAIT_FOR_DEVICE;
    bool could_spoil_capture = whole_device && queries->synchronize;
    if (call->captured || (could_spoil_capture && !captures_begin_device_wait()))
        return false;
    struct wait wait = {.kind = kind};
    wait_begin(&wait);
    bool is_done = !queries->synchronize || queries->synchronize(call, whole_device);
    if (could_spoil_capture)
        captures_end_device_wait();
    wait_end(call, &wait, is_done ? OUTCOME_DONE : OUTCOME_FAILED);
    return is_done;
}

void event_recorded(struct call *call, uintptr_t event, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    SCOPED_LOCK;
    struct event_state *state = state_of(event);
    if (state && state->everything_until != FOREVER)
        order_record(call, state);
    else
        early_reads_end_all_locked(); /* another process may wait for the event */
}

void event_awaited(struct call *call, uintptr_t event, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    SCOPED_LOCK;
    order_wait(call, state_of(event));
}

void event_escaped(uintptr_t event)
{
    early_reads_end_all();
    SCOPED_LOCK;
    struct event_state *state = state_of(event);
    if (state)
        *state = (struct event_state){.everything_until = FOREVER};
}

void stream_will_signal_host(void)
{
    early_reads_end_all();
    pending_copies_forget_early_unlocked(0, SIZE_MAX);
}

void stream_will_write(struct call *call, uintptr_t address)
{
    tensor_poison_note_write(call, address);
    tensor_poison_await(call);
}

void stream_signals_host(struct call *call, enum outcome outcome)
{
    if (capture_takes_step(call, outcome))
        capture_add_step(call, (struct step){.kind = STEP_SIGNAL});
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    SCOPED_LOCK;
    order_assume_finished(call);
    pending_copies_expect_writes(call->moment);
}

void streams_assume_finished(void)
{
    early_reads_end_all();
    SCOPED_LOCK;
    order_assume_finished(NULL);
}
