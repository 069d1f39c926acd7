/* A fixed number of timelines, which the streams in use take turns to own. */
#include "core/model/order.h"

#include "core/base/compiler.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

#include <string.h>

struct timeline {
    struct identity {
        const struct backend *backend;
        uintptr_t stream;  /* 0 once it is destroyed */
        long device;       /* of a default stream, since each device has its own */
        uintptr_t context; /* likewise */
    } identity;
    int device;
    uintptr_t context;           /* as in struct call */
    bool is_legacy, is_blocking; /* these two kinds wait for each other */
    uint64_t last;
    uint64_t after[TIMELINES]; /* what its next work comes after */
};

struct stream {
    struct entry entry;
    uintptr_t handle;
    struct stream_traits traits;
};

static PER_PROCESS struct table streams;
static PER_PROCESS struct {
    struct timeline timelines[TIMELINES];
    unsigned used, recent;
    uint64_t ticks;
    /* One clock for all host threads, since we cannot see how they wait for each other. */
    uint64_t finished[TIMELINES], assumed[TIMELINES];
    uint64_t evicted[TIMELINES]; /* work whose stream had to give up its timeline */
} state;

static void raise_to(uint64_t *clock, uint64_t moment)
{
    if (*clock < moment)
        *clock = moment;
}

static void join(uint64_t *clock, const uint64_t *other)
{
    for (unsigned i = 0; i < state.used; i++)
        raise_to(&clock[i], other[i]);
}

static void cover(uint64_t *clock, uint64_t until)
{
    for (unsigned i = 0; i < state.used; i++)
        raise_to(&clock[i], until);
}

uint64_t order_now(void)
{
    return ++state.ticks * TIMELINES;
}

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

static bool is_default(uintptr_t stream)
{
    return stream <= STREAM_PER_THREAD;
}

NOINLINE static struct timeline *begin_timeline(const struct call *call, struct identity identity)
{
    const struct stream *row = table_find(&streams, &call->stream, sizeof call->stream);
    const struct stream_traits *stream = row ? &row->traits : NULL;
    struct timeline *timeline = take_timeline();
    *timeline =
        (struct timeline){identity, stream ? stream->device : call->device,
                          stream ? stream->context : call->context, call->stream == STREAM_LEGACY,
                          call->stream != STREAM_LEGACY && !(stream && stream->is_non_blocking)};
    return timeline;
}

static struct timeline *timeline_of(const struct call *call)
{
    static PER_THREAD char own_stream;
    struct identity identity = {
        call->backend, call->stream == STREAM_PER_THREAD ? (uintptr_t)&own_stream : call->stream,
        is_default(call->stream) ? call->device : 0, is_default(call->stream) ? call->context : 0};
    if (memcmp(&state.timelines[state.recent].identity, &identity, sizeof identity) == 0)
        return &state.timelines[state.recent];
    for (unsigned i = 0; i < state.used; i++)
        if (memcmp(&state.timelines[i].identity, &identity, sizeof identity) == 0)
            return &state.timelines[state.recent = i];
    return begin_timeline(call, identity);
}

HOT NOINLINE static struct timeline *enqueue(struct call *call)
{
    struct timeline *timeline = timeline_of(call);
    unsigned index = timeline - state.timelines;
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *other = &state.timelines[i];
        if (((timeline->is_legacy && other->is_blocking) ||
             (timeline->is_blocking && other->is_legacy)) &&
            other->device == timeline->device && other->context == timeline->context &&
            other->last > timeline->after[i])
            join(timeline->after, other->after);
    }
    call->moment = timeline->last = timeline->after[index] = order_now() + index;
    return timeline;
}

void order_enqueue(struct call *call)
{
    if (call->stream)
        enqueue(call);
}

int order_device(uint64_t moment)
{
    return state.timelines[moment_timeline(moment)].device;
}

bool order_is_finished(uint64_t moment)
{
    return moment <= state.finished[moment_timeline(moment)];
}

static bool is_assumed(uint64_t moment)
{
    return order_is_finished(moment) || moment <= state.assumed[moment_timeline(moment)];
}

bool order_may_be_finished(uint64_t moment)
{
    return is_assumed(moment) || moment <= state.evicted[moment_timeline(moment)];
}

bool order_precedes(uint64_t earlier, uint64_t later)
{
    if (!later || is_assumed(earlier) ||
        earlier <= state.timelines[moment_timeline(later)].after[moment_timeline(earlier)])
        return true;
    bool is_unknown = order_may_be_finished(earlier);
    if (is_unknown)
        tracking_gap("more than 256 streams were busy at once, and a race could not be ruled out");
    return is_unknown;
}

void order_record(struct call *call, struct event_state *event)
{
    const struct timeline *timeline = enqueue(call);
    *event = (struct event_state){{call->moment}};
    for (unsigned i = 0, count = 1; i < state.used; i++) {
        if (timeline->after[i] <= state.finished[i] || timeline->after[i] == call->moment)
            continue;
        if (count < EVENT_MOMENTS)
            event->moments[count++] = timeline->after[i];
        else
            raise_to(&event->everything_until, timeline->after[i]);
    }
}

static void join_event(uint64_t *clock, const struct event_state *event)
{
    for (unsigned i = 0; i < EVENT_MOMENTS; i++)
        raise_to(&clock[moment_timeline(event->moments[i])], event->moments[i]);
}

/* What is merely possible goes into the host's assumptions: a stream's clock holds only proof. */
static void assume_until(uint64_t until)
{
    cover(state.assumed, until < order_now() ? until : order_now());
}

void order_wait(struct call *call, const struct event_state *event)
{
    struct timeline *timeline = enqueue(call);
    if (event)
        join_event(timeline->after, event);
    assume_until(event ? event->everything_until : UINT64_MAX);
}

static void finish(const struct timeline *timeline, uint64_t until)
{
    join(state.assumed, timeline->after);
    for (unsigned i = 0; i < state.used; i++)
        if (timeline->after[i] <= until || &state.timelines[i] == timeline)
            raise_to(&state.finished[i], timeline->after[i] < until ? timeline->after[i] : until);
}

void order_finish_stream(struct call *call, uint64_t until)
{
    struct timeline *timeline = timeline_of(call);
    finish(timeline, until);
    /* A wait for the legacy stream covers the blocking ones, and the other way round. */
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *other = &state.timelines[i];
        if ((timeline->is_legacy && other->is_blocking) ||
            (timeline->is_blocking && other->is_legacy))
            join(state.assumed, other->after);
    }
}

void order_finish_device(const struct call *call, uint64_t until)
{
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *timeline = &state.timelines[i];
        if (timeline->identity.backend == call->backend && timeline->device == call->device &&
            timeline->context == call->context)
            finish(timeline, until);
    }
}

void order_finish_event(const struct event_state *event)
{
    if (event)
        join_event(state.finished, event);
    assume_until(event ? event->everything_until : UINT64_MAX);
}

void order_finish_moment(uint64_t moment)
{
    raise_to(&state.finished[moment_timeline(moment)], moment);
}

void order_assume_finished(struct call *call)
{
    if (call)
        join(state.assumed, enqueue(call)->after);
    else
        assume_until(UINT64_MAX);
}

void order_assume_device_finished(const struct call *call, int device)
{
    for (unsigned i = 0; i < state.used; i++) {
        const struct timeline *timeline = &state.timelines[i];
        if (timeline->identity.backend == call->backend && timeline->device == device)
            join(state.assumed, timeline->after);
    }
}

void order_add_stream(uintptr_t stream, struct stream_traits traits)
{
    struct stream *row = table_obtain(&streams, &stream, sizeof stream, sizeof *row);
    if (row)
        row->traits = traits;
}

void order_forget_stream(uintptr_t stream)
{
    struct stream *row = table_find(&streams, &stream, sizeof stream);
    if (row)
        table_remove(&streams, row, sizeof *row);
    for (unsigned i = 0; i < state.used; i++)
        if (state.timelines[i].identity.stream == stream)
            state.timelines[i].identity.stream = 0;
}
