/* Who waits for a fresh tensor's poison. tests/scenarios/tensor_poison.c shows that it suffices. */
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "tests/core/unit/fake_runtime.h"
#include "tests/unit.h"

enum { SIZE = 512, CONTEXT = 7 };
enum { FIRST = 0x1000, SECOND = 0x2000, THIRD = 0x3000 }; /* streams */

static _Alignas(SIZE) char segment[4 * SIZE];
static struct runtime {
    bool refuses_events;
    int host_waits, stream_waits;
    uintptr_t recorded_in[OWN_EVENTS];
    uintptr_t awaited; /* the sum of the streams whose events were waited for */
} runtime;

static bool synchronize(struct call *call, bool whole_device)
{
    runtime.host_waits++;
    return true;
}

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    return true;
}

static bool fetch(struct call *call, struct device_span span, void *into)
{
    return false;
}

static uintptr_t record(struct call *call, unsigned number)
{
    runtime.recorded_in[number] = call->stream;
    return runtime.refuses_events ? 0 : CONTEXT;
}

static void await(struct call *call, uintptr_t context, unsigned number)
{
    assert_int_equal(context, CONTEXT);
    ++*(call->stream ? &runtime.stream_waits : &runtime.host_waits);
    runtime.awaited += runtime.recorded_in[number];
}

static void enter(struct call *call)
{
    call->device = 0;
}

static struct device_ops device_ops;
static const struct backend backend = {.name = "test",
                                       .enter = enter,
                                       .queries = {.locate = locate, .synchronize = synchronize},
                                       .device_ops = &device_ops};

#define CALL_ON(handle) (&(struct call){.backend = &backend, .api = __func__, .stream = (handle)})

static int start(void **state)
{
    restart_core("mode=strict");
    device_ops =
        (struct device_ops){.poison = poison, .fetch = fetch, .record = record, .await = await};
    for (uintptr_t stream = FIRST; stream <= THIRD; stream += FIRST) {
        struct creation made = {RESOURCE_STREAM, {stream}, .is_non_blocking = true};
        resource_created(CALL_ON(0), &made, OUTCOME_DONE);
    }
    struct allocation allocation = {.kind = BLOCK_DEVICE,
                                    .place = place_of(SPACE_DEVICE, 0),
                                    .size = sizeof segment,
                                    .address = (uintptr_t)segment};
    allocation_made(CALL_ON(0), &allocation, OUTCOME_DONE);
    runtime = (struct runtime){0};
    return 0;
}

/* Each stream has one place in the segment. */
static uintptr_t fresh_tensor_on(uintptr_t stream)
{
    static const struct pool pool = {.name = "test", .holds_tensors = true};
    struct suballocation tensor = {.pool = &pool,
                                   .address = (uintptr_t)segment + stream / FIRST * SIZE,
                                   .size = SIZE,
                                   .stream = stream};
    suballocation_made(CALL_ON(0), &tensor);
    return tensor.address;
}

static void copy_on(uintptr_t stream, uintptr_t to, uintptr_t from)
{
    struct copy copy = copy_linear(side_at(STATED_DEVICE, to), side_at(STATED_DEVICE, from), SIZE);
    copy_begin(CALL_ON(stream), &copy);
}

static void a_use_on_the_same_stream_does_not_wait(void **state)
{
    stream_will_write(CALL_ON(FIRST), fresh_tensor_on(FIRST));
    assert_int_equal(runtime.host_waits + runtime.stream_waits, 0);
}

static void nor_does_one_after_the_programs_own_wait(void **state)
{
    uintptr_t tensor = fresh_tensor_on(FIRST);
    struct wait wait = {.kind = WAIT_FOR_STREAM};
    wait_begin(&wait);
    wait_end(CALL_ON(FIRST), &wait, OUTCOME_DONE);
    stream_will_write(CALL_ON(SECOND), tensor);
    assert_int_equal(runtime.host_waits + runtime.stream_waits, 0);
}

static void each_other_stream_waits_and_the_host_goes_on(void **state)
{
    uintptr_t tensor = fresh_tensor_on(FIRST);
    stream_will_write(CALL_ON(SECOND), tensor);
    stream_will_write(CALL_ON(THIRD), tensor);
    assert_int_equal(runtime.stream_waits, 2);
    assert_int_equal(runtime.awaited, 2 * FIRST);
    assert_int_equal(runtime.host_waits, 0);
}

static void tensors_of_two_streams_take_two_waits(void **state)
{
    copy_on(THIRD, fresh_tensor_on(FIRST), fresh_tensor_on(SECOND));
    assert_int_equal(runtime.stream_waits, 2);
    assert_int_equal(runtime.awaited, FIRST + SECOND);
}

static void the_host_waits_for_a_use_without_a_stream(void **state)
{
    stream_will_write(CALL_ON(0), fresh_tensor_on(FIRST));
    assert_int_equal(runtime.host_waits, 1);
}

static void without_an_event_the_poison_is_awaited_at_once(void **state)
{
    runtime.refuses_events = true;
    fresh_tensor_on(FIRST);
    assert_int_equal(runtime.host_waits, 1);
}

static void the_report_says_when_a_runtime_cannot_poison_tensors(void **state)
{
    fresh_tensor_on(FIRST);
    assert_null(tracking_nth_notice(0));
    device_ops = (struct device_ops){.poison = poison};
    fresh_tensor_on(SECOND);
    assert_string_equal(tracking_nth_notice(0),
                        "on this GPU runtime, tensors get no poison and no red zones");
}

static void a_runtime_that_cannot_poison_tensors_is_asked_for_no_padding(void **state)
{
    fresh_tensor_on(FIRST);
    assert_int_not_equal(pool_padding(NULL), 0);
    device_ops = (struct device_ops){.poison = poison};
    fresh_tensor_on(SECOND);
    assert_int_equal(pool_padding(NULL), 0);
}

RUN(cmocka_unit_test_setup(a_use_on_the_same_stream_does_not_wait, start),
    cmocka_unit_test_setup(nor_does_one_after_the_programs_own_wait, start),
    cmocka_unit_test_setup(each_other_stream_waits_and_the_host_goes_on, start),
    cmocka_unit_test_setup(tensors_of_two_streams_take_two_waits, start),
    cmocka_unit_test_setup(the_host_waits_for_a_use_without_a_stream, start),
    cmocka_unit_test_setup(without_an_event_the_poison_is_awaited_at_once, start),
    cmocka_unit_test_setup(the_report_says_when_a_runtime_cannot_poison_tensors, start),
    cmocka_unit_test_setup(a_runtime_that_cannot_poison_tensors_is_asked_for_no_padding, start))
