/*
 * Which work is known to come before which, over streams, events and the host. Where it cannot
 * know, it takes work to be ordered. order.c explains how. Needs the lock.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/counters.h"

enum { TIMELINES = 256, EVENT_MOMENTS = 4 };

/* Two moments of the same stream have the same timeline. */
static inline unsigned moment_timeline(moment_t moment)
{
    return moment % TIMELINES;
}

/* The work that an event stands for. All zero if it was never recorded. */
struct event_state {
    moment_t moments[EVENT_MOMENTS];
    moment_t everything_until; /* if those were too few, any work up to this may be meant */
};

/* What a stream was created with. */
struct stream_traits {
    int device;
    uintptr_t context;    /* as in struct call */
    bool is_non_blocking; /* it does not wait for the legacy stream */
};

/* A stream that was not added is taken to be a blocking one of the device that first uses it. */
void order_add_stream(uintptr_t stream, struct stream_traits traits);
void order_forget_stream(uintptr_t stream);

/* Later than every moment so far, and earlier than every moment to come. */
moment_t order_now(void);
/* The device whose stream the moment belongs to. */
int order_device(moment_t moment);
/* Whether the moment is of the stream with this handle. False for a thread's own default stream. */
bool order_is_of_stream(moment_t moment, uintptr_t stream);

/* These three put the call's work at the end of its stream, and set call->moment. */
void order_enqueue(struct call *call);
void order_record(struct call *call, struct event_state *event);
/* The stream waits for the event. NULL is something unknown, which may follow any work so far. */
void order_wait(struct call *call, const struct event_state *event);

/* The host has waited. `until` is order_now() from before it began to. */
void order_finish_stream(struct call *call, moment_t until);
/* Covers only the work of the call's context. */
void order_finish_device(const struct call *call, moment_t until);
void order_finish_event(const struct event_state *event);

/* The host may learn unseen that the stream's work has ended, or with NULL that all work has. */
void order_assume_finished(struct call *call);
void order_assume_device_finished(const struct call *call, int device);

/* Whether the earlier work is surely or possibly over when the later begins. */
bool order_precedes(moment_t earlier, moment_t later);
/* Whether it is surely over when the work begins that the call has yet to enqueue. */
bool order_surely_follows(const struct call *call, moment_t earlier);
/* Whether the host has proof that the work is over. */
bool order_is_finished(moment_t moment);
/* Whether the host has that proof, or may have learnt it in a way that we cannot see. */
bool order_may_be_finished(moment_t moment);
