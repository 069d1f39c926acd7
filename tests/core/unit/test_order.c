/* Holds the vector clocks against a plain graph of all work, over seeded random histories. */
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/interface/call.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "tests/unit.h"

#include <string.h>

enum { STEPS = 300, EVENTS = 3, FIRST_STREAM = 100 };

static struct history {
    unsigned count;
    moment_t moments[STEPS];
    bool before[STEPS][STEPS]; /* [later][earlier], or the same */
    bool is_finished[STEPS];
    int last[TIMELINES], recorded[EVENTS]; /* work, counted from 1 */
    struct event_state events[EVENTS];
} history;

static void depend(unsigned work, int on)
{
    for (int i = 0; i < on; i++)
        history.before[work][i] |= history.before[on - 1][i];
}

static void finish(int work)
{
    for (int i = 0; i < work; i++)
        history.is_finished[i] |= history.before[work - 1][i];
}

/* Stream 0 is the legacy one, which waits for all others, and all others for it. */
static void add_work(const struct call *call, unsigned stream, unsigned streams, int awaited)
{
    unsigned work = history.count++;
    history.moments[work] = call->moment;
    history.before[work][work] = true;
    depend(work, awaited);
    for (unsigned other = 0; other < streams; other++)
        if (other == stream || other == 0 || stream == 0)
            depend(work, history.last[other]);
    history.last[stream] = (int)work + 1;
}

static void take_step(unsigned *seed, unsigned streams, bool uses_legacy)
{
    unsigned stream = uses_legacy && rand_r(seed) % 16 == 0 ? 0 : 1 + rand_r(seed) % (streams - 1);
    unsigned event = rand_r(seed) % EVENTS, choice = rand_r(seed) % 40;
    struct call call = {.stream = stream ? FIRST_STREAM + stream : STREAM_LEGACY};
    if (choice == 0) {
        order_finish_stream(&call, order_now());
        finish(history.last[stream]);
    } else if (choice == 1) {
        order_finish_event(&history.events[event]);
        finish(history.recorded[event]);
    } else if (choice < 8) {
        order_record(&call, &history.events[event]);
        add_work(&call, stream, streams, 0);
        history.recorded[event] = history.last[stream];
    } else if (choice < 14) {
        order_wait(&call, &history.events[event]);
        add_work(&call, stream, streams, history.recorded[event]);
    } else {
        order_enqueue(&call);
        add_work(&call, stream, streams, 0);
    }
}

/* The model may take too much to be ordered, but never too little. Returns the races seen. */
static long compare(unsigned streams, bool uses_legacy, bool is_exact)
{
    long races = 0;
    for (unsigned run = 0, seed = 1; run < 40; run++) {
        tracking_forget_parent();
        SCOPED_LOCK;
        memset(&history, 0, sizeof history);
        for (int step = 0; step < STEPS; step++) {
            unsigned later = history.count;
            take_step(&seed, streams, uses_legacy);
            for (unsigned i = 0; later < history.count && i < later; i++) {
                bool is_ordered = history.before[later][i] || history.is_finished[i];
                bool precedes = order_precedes(history.moments[i], history.moments[later]);
                assert_true(is_exact ? precedes == is_ordered : precedes >= is_ordered);
                assert_true(order_is_finished(history.moments[i]) <= history.is_finished[i]);
                races += !precedes;
            }
        }
    }
    return races;
}

static void is_exact_while_an_event_has_room_for_every_stream(void **state)
{
    assert_true(compare(1 + EVENT_MOMENTS, false, true) > 1000);
}

static void never_invents_a_race(void **state)
{
    assert_true(compare(4, true, false) > 1000);
    assert_true(compare(12, true, false) > 1000);
    assert_true(compare(TIMELINES, false, false) > 1000);
}

static bool waits_for_the_legacy_stream(uintptr_t stream)
{
    struct call legacy = {.stream = STREAM_LEGACY}, other = {.stream = stream};
    order_enqueue(&legacy);
    order_enqueue(&other);
    return order_precedes(legacy.moment, other.moment);
}

static void a_stream_is_non_blocking_for_as_long_as_it_exists(void **state)
{
    tracking_forget_parent();
    SCOPED_LOCK;
    struct creation creation = {
        .kind = RESOURCE_STREAM, .handle.value = FIRST_STREAM, .is_non_blocking = true};
    struct resource *stream = resource_add(&(struct call){.api = "create"}, &creation);
    assert_false(waits_for_the_legacy_stream(FIRST_STREAM));
    resource_detach(stream);
    resource_attach(stream); /* the runtime refused to destroy it */
    assert_false(waits_for_the_legacy_stream(FIRST_STREAM));
    resource_forget(stream);
    assert_true(waits_for_the_legacy_stream(FIRST_STREAM));
}

RUN(cmocka_unit_test(a_stream_is_non_blocking_for_as_long_as_it_exists),
    cmocka_unit_test(is_exact_while_an_event_has_room_for_every_stream),
    cmocka_unit_test(never_invents_a_race))
