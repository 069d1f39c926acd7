/*
 * Which work is known to come before which: vector clocks over streams, events and the host. Where
 * it cannot know, it takes work to be ordered. All of it needs the lock.
 */
#pragma once

#include "core/interface/call.h"

/* A moment is a tick of one global counter, with the timeline of its stream in the low bits. */
enum { TIMELINES = 256, EVENT_MOMENTS = 4 };

static inline unsigned moment_timeline(uint64_t moment)
{
    return moment % TIMELINES;
}

/* What an event stands for. All zero if it was never recorded. */
struct event_state {
    uint64_t moments[EVENT_MOMENTS];
    uint64_t everything_until; /* where those do not suffice */
};

/* Later than every moment so far, and earlier than every moment to come. */
uint64_t order_now(void);
/* Puts the call's work at the end of its stream, and sets call->moment. */
void order_enqueue(struct call *call);
int order_device(uint64_t moment);

/* Whether the first moment is surely or possibly over when the second begins. */
bool order_precedes(uint64_t earlier, uint64_t later);
/* Whether the host has proof that it is over. */
bool order_is_finished(uint64_t moment);
/* Whether the host has that proof, or may have learnt it in a way that we cannot see. */
bool order_may_be_finished(uint64_t moment);

void order_record(struct call *call, struct event_state *event);
/* NULL for something unknown, which may depend on any work so far. */
void order_wait(struct call *call, const struct event_state *event);

/* `until` is order_now() from before the host began to wait. */
void order_finish_stream(struct call *call, uint64_t until);
/* Only the work of the call's context. */
void order_finish_device(const struct call *call, uint64_t until);
void order_finish_event(const struct event_state *event);
void order_finish_moment(uint64_t moment);
/* The host may learn of the end of the stream's work, or with NULL of all work, unseen. */
void order_assume_finished(struct call *call);
void order_assume_device_finished(const struct call *call, int device);

/* What a stream was created with. */
struct stream_traits {
    int device;
    uintptr_t context;    /* as in struct call */
    bool is_non_blocking; /* it does not wait for the legacy stream */
};

void order_add_stream(uintptr_t stream, struct stream_traits traits);
void order_forget_stream(uintptr_t stream);
