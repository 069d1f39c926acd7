/* Another thread's wait for the device may come in the middle of a call that queues work. */
#include "core/events/events.h"
#include "tests/core/unit/fake_runtime.h"
#include "tests/unit.h"

enum { SIZE = 64, STREAM = 0x1000 };

static char pinned[SIZE], device[SIZE];

static const struct backend backend = {.name = "test", .queries = {.locate = locate}};

#define CALL (&(struct call){.backend = &backend, .api = __func__, .stream = STREAM})

static void add_block(enum allocation_kind kind, enum space space, const char *start)
{
    struct allocation allocation = {
        .kind = kind, .place = place_of(space, 0), .size = SIZE, .address = (uintptr_t)start};
    allocation_made(CALL, &allocation, OUTCOME_DONE);
}

static struct copy copy_of(const char *to, const char *from)
{
    struct copy copy = copy_linear(side_at(STATED_NOTHING, (uintptr_t)to),
                                   side_at(STATED_NOTHING, (uintptr_t)from), SIZE);
    copy.is_async = true;
    return copy;
}

static void start_upload(void)
{
    restart_core("pending_copies=1");
    add_block(BLOCK_PINNED, SPACE_PINNED, pinned);
    add_block(BLOCK_DEVICE, SPACE_DEVICE, device);
    struct call *call = CALL;
    struct copy upload = copy_of(device, pinned);
    copy_begin(call, &upload);
    copy_end(call, &upload, OUTCOME_DONE);
}

static size_t races_once_the_source_has_changed(void)
{
    pinned[0]++;
    struct wait wait = {.kind = WAIT_FOR_DEVICE};
    wait_begin(&wait);
    wait_end(CALL, &wait, OUTCOME_DONE);
    return run_occurrences(FINDING_STREAM_RACE);
}

static void the_host_must_leave_the_source_alone(void **state)
{
    start_upload();
    assert_int_equal(races_once_the_source_has_changed(), 1);
}

static void a_download_may_change_it_before_its_call_returns(void **state)
{
    start_upload();
    struct copy download = copy_of(pinned, device);
    copy_begin(CALL, &download);
    assert_int_equal(races_once_the_source_has_changed(), 0);
}

static void so_may_a_callback(void **state)
{
    start_upload();
    stream_will_signal_host();
    assert_int_equal(races_once_the_source_has_changed(), 0);
}

RUN(cmocka_unit_test(the_host_must_leave_the_source_alone),
    cmocka_unit_test(a_download_may_change_it_before_its_call_returns),
    cmocka_unit_test(so_may_a_callback))
