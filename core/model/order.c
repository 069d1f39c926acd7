/*
 * Stream order, by vector clocks.
 *
 * Each stream in use owns one of a fixed number of timelines. A piece of work gets a moment: a tick
 * of one global counter, times TIMELINES, plus the index of its timeline. So moments compare as
 * times do, and each names its stream. A clock holds one moment for each timeline, and stands for
 * all work up to those moments.
 *
 * A timeline's clock is what its next work comes after. It grows with the stream's own work, with a
 * wait for an event, and with the implicit waits between the legacy stream and blocking ones. An
 * event keeps the few moments of that clock which are not over yet.
 *
 * The host has three clocks, shared by all threads, since we cannot see how those wait for each
 * other. `finished` is work that a wait has proved to be over. `assumed` is work that the host may
 * know to be over in a way that we cannot follow. `evicted` is work whose stream had to give up its
 * timeline. Two pieces of work race only if the earlier is in none of these, nor in the clock of
 * the later one's timeline. Strict mode, which must not touch memory in use, trusts only
 * `finished`.
 */
#include "core/model/order.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"

#include <string.h>

#define END_OF_TIME UINT64_MAX

struct stream {
    struct entry entry;
    uintptr_t handle;
    struct stream_traits traits;
};

/* Tells streams apart. It has no padding, since it is compared as bytes. */
struct identity {
    const struct backend *backend;
    uintptr_t stream;  /* 0 once it is destroyed */
    long device;       /* of a default stream, since each device has its own; else 0 */
    uintptr_t context; /* likewise */
};

struct timeline {
    struct identity identity;
    int device;
    uintptr_t context; /* as in struct call */
    bool is_legacy, is_blocking;
    moment_t last;             /* of its newest work */
    moment_t after[TIMELINES]; /* its clock */
};

static PER_PROCESS struct {
    struct table streams;
    struct timeline timelines[TIMELINES];
    unsigned used;   /* how many timelines have ever had a stream */
    unsigned recent; /* the one that was last looked up */
    uint64_t ticks;
    moment_t finished[TIMELINES], assumed[TIMELINES], evicted[TIMELINES];
} state;

static moment_t earlier_of(moment_t a, moment_t b)
{
    return a < b ? a : b;
}

static void raise_to(moment_t *entry, moment_t moment)
{
    if (*entry < moment)
        *entry = moment;
}

static void join(moment_t *clock, const moment_t *other)
{
    for (unsigned i = 0; i < state.used; i++)
        raise_to(&clock[i], other[i]);
}

static bool covers(const moment_t *clock, moment_t moment)
{
    return moment <= clock[moment_timeline(moment)];
}

moment_t order_now(void)
{
    ASSERT_LOCKED();
    return ++state.ticks * TIMELINES;
}

void order_add_stream(uintptr_t stream, struct stream_traits traits)
{
    ASSERT_LOCKED();
    struct stream *row = table_obtain(&state.streams, &stream, sizeof stream, sizeof *row);
    if (row)
        row->traits = traits;
}

void order_forget_stream(uintptr_t stream)
{
    ASSERT_LOCKED();
    struct stream *row = table_find(&state.streams, &stream, sizeof stream);
    if (row)
        table_remove(&state.streams, row, sizeof *row);
    for (unsigned i = 0; i < state.used; i++)
        if (state.timelines[i].identity.stream == stream)
            state.timelines[i].identity.stream = 0;
}

/* By preference an idle one of a destroyed stream, a new one, any idle one, or the least recent. */
COLD static struct timeline *take_timeline(void)
{
    unsigned oldest = 0;
    for (unsigned i = 0; i < state.used; i++) {
        bool is_idle = state.timelines[i].last <= state.finished[i];
        if (is_idle && (!state.timelines[i].identity.stream || state.used == TIMELINES))
            return &state.timelines[i];
        if (state.timelines[i].last < state.timelines[oldest].last)
            oldest = i;
    }
    if (state.used < TIMELINES)
        return &state.timelines[state.used++];
    join(state.evicted, state.timelines[oldest].after);
    return &state.timelines[oldest];
}

NOINLINE static struct timeline *begin_timeline(const struct call *call, struct identity identity)
{
    const struct stream *known = table_find(&state.streams, &call->stream, sizeof call->stream);
    struct stream_traits traits =
        known ? known->traits
              : (struct stream_traits){.device = call->device, .context = call->context};
    bool is_legacy = call->stream == STREAM_LEGACY;
    struct timeline *timeline = take_timeline();
    *timeline = (struct timeline){.identity = identity,
                                  .device = traits.device,
                                  .context = traits.context,
                                  .is_legacy = is_legacy,
                                  .is_blocking = !is_legacy && !traits.is_non_blocking};
    return timeline;
}

static struct identity identity_of(const struct call *call)
{
    static PER_THREAD char own_stream; /* its address names the thread's default stream */
    bool is_default = call->stream <= STREAM_PER_THREAD;
    return (struct identity){.backend = call->backend,
                             .stream = call->stream == STREAM_PER_THREAD ? (uintptr_t)&own_stream
                                                                         : call->stream,
                             .device = is_default ? call->device : 0,
                             .context = is_default ? call->context : 0};
}

static struct timeline *timeline_of(const struct call *call)
{
    struct identity identity = identity_of(call);
    if (memcmp(&state.timelines[state.recent].identity, &identity, sizeof identity) == 0)
        return &state.timelines[state.recent];
    for (unsigned i = 0; i < state.used; i++)
        if (memcmp(&state.timelines[i].identity, &identity, sizeof identity) == 0)
            return &state.timelines[state.recent = i];
    return begin_timeline(call, identity);
}

/* The legacy stream and a blocking one wait for each other, if they share a context. */
static bool are_legacy_and_blocking(const struct timeline *a, const struct timeline *b)
{
    return (a->is_legacy && b->is_blocking) || (a->is_blocking && b->is_legacy);
}

HOT NOINLINE static struct timeline *enqueue(struct call *call)
{
    struct timeline *timeline = timeline_of(call);
    unsigned index = timeline - state.timelines;
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *other = &state.timelines[i];
        if (are_legacy_and_blocking(timeline, other) && other->device == timeline->device &&
            other->context == timeline->context && other->last > timeline->after[i])
            join(timeline->after, other->after);
    }
    call->moment = timeline->last = timeline->after[index] = order_now() + index;
    return timeline;
}

void order_enqueue(struct call *call)
{
    ASSERT_LOCKED();
    if (call->stream)
        enqueue(call);
}

int order_device(moment_t moment)
{
    ASSERT_LOCKED();
    return state.timelines[moment_timeline(moment)].device;
}

bool order_is_of_stream(moment_t moment, uintptr_t stream)
{
    ASSERT_LOCKED();
    return stream && state.timelines[moment_timeline(moment)].identity.stream == stream;
}

bool order_is_finished(moment_t moment)
{
    ASSERT_LOCKED();
    return covers(state.finished, moment);
}

static bool is_finished_or_assumed(moment_t moment)
{
    return covers(state.finished, moment) || covers(state.assumed, moment);
}

bool order_may_be_finished(moment_t moment)
{
    ASSERT_LOCKED();
    return is_finished_or_assumed(moment) || covers(state.evicted, moment);
}

bool order_precedes(moment_t earlier, moment_t later)
{
    ASSERT_LOCKED();
    if (!later || is_finished_or_assumed(earlier) ||
        covers(state.timelines[moment_timeline(later)].after, earlier))
        return true;
    bool is_unknown = covers(state.evicted, earlier);
    if (is_unknown)
        tracking_gap("more than 256 streams were busy at once, and a race could not be ruled out");
    return is_unknown;
}

bool order_surely_follows(const struct call *call, moment_t earlier)
{
    ASSERT_LOCKED();
    return covers(state.finished, earlier) ||
           (call->stream && covers(timeline_of(call)->after, earlier));
}

void order_record(struct call *call, struct event_state *event)
{
    ASSERT_LOCKED();
    const struct timeline *timeline = enqueue(call);
    *event = (struct event_state){.moments = {call->moment}};
    for (unsigned i = 0, count = 1; i < state.used; i++) {
        if (timeline->after[i] <= state.finished[i] || timeline->after[i] == call->moment)
            continue;
        if (count < EVENT_MOMENTS)
            event->moments[count++] = timeline->after[i];
        else
            raise_to(&event->everything_until, timeline->after[i]);
    }
}

/* What is merely possible goes into the host's assumptions: a stream's clock holds only proof. */
static void assume_until(moment_t until)
{
    until = earlier_of(until, order_now());
    for (unsigned i = 0; i < state.used; i++)
        raise_to(&state.assumed[i], until);
}

static void join_event(moment_t *clock, const struct event_state *event)
{
    for (unsigned i = 0; event && i < EVENT_MOMENTS; i++)
        raise_to(&clock[moment_timeline(event->moments[i])], event->moments[i]);
    assume_until(event ? event->everything_until : END_OF_TIME);
}

void order_wait(struct call *call, const struct event_state *event)
{
    ASSERT_LOCKED();
    join_event(enqueue(call)->after, event);
}

/* What other threads enqueued while the host waited may be over too, but that is not proved. */
static void finish(const struct timeline *timeline, moment_t until)
{
    join(state.assumed, timeline->after);
    for (unsigned i = 0; i < state.used; i++)
        if (timeline->after[i] <= until || &state.timelines[i] == timeline)
            raise_to(&state.finished[i], earlier_of(timeline->after[i], until));
}

void order_finish_stream(struct call *call, moment_t until)
{
    ASSERT_LOCKED();
    struct timeline *timeline = timeline_of(call);
    finish(timeline, until);
    /* A wait for the legacy stream may cover the blocking ones, and the other way round. */
    for (unsigned i = 0; i < state.used; i++)
        if (are_legacy_and_blocking(timeline, &state.timelines[i]))
            join(state.assumed, state.timelines[i].after);
}

void order_finish_device(const struct call *call, moment_t until)
{
    ASSERT_LOCKED();
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *timeline = &state.timelines[i];
        if (timeline->identity.backend == call->backend && timeline->device == call->device &&
            timeline->context == call->context)
            finish(timeline, until);
    }
}

void order_finish_event(const struct event_state *event)
{
    ASSERT_LOCKED();
    join_event(state.finished, event);
}

void order_assume_finished(struct call *call)
{
    ASSERT_LOCKED();
    if (call)
        join(state.assumed, enqueue(call)->after);
    else
        assume_until(END_OF_TIME);
}

void order_assume_device_finished(const struct call *call, int device)
{
    ASSERT_LOCKED();
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *timeline = &state.timelines[i];
        if (timeline->identity.backend == call->backend && timeline->device == device)
            join(state.assumed, timeline->after);
    }
}
