/* The check of arguments and the explanation of faults, over a runtime that only counts questions.
 */
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/checks/access/faults.h"
#include "core/events/events.h"
#include "core/findings/findings.h"
#include "tests/unit.h"

#include <sys/mman.h>

enum { SIZE = 1 << 20 };

static unsigned questions;
static uintptr_t live, freed, host;

static enum whereabouts disown(const struct call *call, uintptr_t address,
                               struct location *location)
{
    questions++;
    return RUNTIME_DISOWNS_IT;
}

static struct call new_call(void)
{
    static const struct backend backend = {.name = "test", .queries.locate = disown};
    return (struct call){
        .backend = &backend, .api = "call", .stream = STREAM_LEGACY, .unwound = true};
}

static uintptr_t allocate(uintptr_t address)
{
    struct call call = new_call();
    struct allocation allocation = {
        .kind = BLOCK_DEVICE, .place = {SPACE_DEVICE, 0}, .address = address, .size = SIZE};
    allocation_made(&call, &allocation, OUTCOME_DONE);
    return address;
}

static void release(uintptr_t address)
{
    static const uintptr_t other_stack[16]; /* differs from the launches' */
    struct call call = new_call();
    call.stack = (const struct stack *)other_stack;
    struct release release = {.address = address, .accepts = ACCEPTS(BLOCK_DEVICE)};
    release_begin(&call, &release);
    release_end(&call, &release, OUTCOME_DONE);
}

/* A fresh core with a live block, a freed one right behind it, and some pageable memory. */
static int set_up(void **state)
{
    tracking_forget_parent();
    options.history = 100;
    questions = 0;
    uintptr_t device =
        (uintptr_t)mmap(NULL, 3UL * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    live = allocate(device);
    freed = allocate(device + SIZE) + 64;
    release(device + SIZE);
    host = device + 2UL * SIZE;
    assert_int_equal(mprotect((void *)host, SIZE, PROT_READ), 0);
    return 0;
}

enum passing { AS_ARGUMENT, IN_STRUCT };

static void launch(const char *name, enum passing passing, uintptr_t value)
{
    uintptr_t argument[2] = {value, 0};
    struct parameter parameter = {.size = passing == IN_STRUCT ? sizeof argument : sizeof value};
    struct launch launch = {.kernel = kernel_described(
                                (struct kernel){.name = name, .has_layout = true}, &parameter, 1),
                            .arguments = (void *[]){argument}};
    struct call call = new_call();
    launch_begin(&call, &launch);
    launch_end(&call, &launch, OUTCOME_DONE);
}

static void synchronize(void)
{
    struct call call = new_call();
    struct wait wait = {.kind = WAIT_FOR_DEVICE};
    wait_begin(&wait);
    wait_end(&call, &wait, OUTCOME_DONE);
}

/* The only finding of this severity, or NULL if there is none. */
static const struct finding_row *found(enum severity severity)
{
    const struct finding_row *only = NULL;
    SCOPED_LOCK;
    TABLE_FOR_EACH(struct finding_row, row, findings_table()) {
        if (row->finding.key.severity == severity) {
            assert_null(only);
            only = row;
        }
    }
    return only;
}

static void expect_suspect(enum finding_reason reason, uint64_t count)
{
    const struct finding_row *row = found(SEVERITY_SUSPECT);
    assert_non_null(row);
    assert_int_equal(row->finding.key.reason, reason);
    assert_int_equal(row->count, count);
}

/* The GPU faults. `rival` is the first kernel that may be guilty instead, or "" for none. */
static void expect_blame(const char *kernel, enum finding_reason reason, const char *rival)
{
    struct call call = new_call();
    call.fault = "an illegal address";
    call.fault_is_access = true;
    faults_explain(&call, NULL);
    const struct finding_row *row = found(SEVERITY_ERROR);
    assert_non_null(row);
    assert_string_equal(row->finding.key.kernel, kernel);
    assert_int_equal(row->finding.key.reason, reason);
    assert_string_equal(row->finding.rivals[0].kernel ? row->finding.rivals[0].kernel : "", rival);
}

static void a_loop_asks_the_runtime_once(void **state)
{
    for (int i = 0; i < 5; i++)
        launch("loop", AS_ARGUMENT, freed);
    expect_suspect(REASON_USE_AFTER_FREE_ARGUMENT, 5);
    assert_int_equal(questions, 1);
}

static void a_verdict_ends_when_the_address_is_reused(void **state)
{
    launch("loop", AS_ARGUMENT, freed);
    allocate(live + SIZE);
    launch("loop", AS_ARGUMENT, freed);
    expect_suspect(REASON_USE_AFTER_FREE_ARGUMENT, 1);
}

static void the_end_of_a_live_block_is_no_freed_pointer(void **state)
{
    launch("range", AS_ARGUMENT, live + SIZE);
    assert_null(found(SEVERITY_SUSPECT));
    launch("range", AS_ARGUMENT, live + SIZE + 8);
    expect_suspect(REASON_USE_AFTER_FREE_ARGUMENT, 1);
}

static void only_a_whole_argument_is_judged_on_sight(void **state)
{
    launch("functor", IN_STRUCT, host);
    launch("functor", IN_STRUCT, freed);
    assert_null(found(SEVERITY_SUSPECT));
    launch("plain", AS_ARGUMENT, host);
    expect_suspect(REASON_DEVICE_ACCESSED_HOST_ARGUMENT, 1);
}

static void the_worst_address_is_blamed(void **state)
{
    launch("sound", AS_ARGUMENT, live);
    launch("carries_host", IN_STRUCT, host);
    launch("carries_freed", IN_STRUCT, freed);
    launch("last", AS_ARGUMENT, live);
    expect_blame("carries_freed", REASON_USE_AFTER_FREE_FAULT, "");
}

static void a_finished_launch_clears_its_addresses(void **state)
{
    launch("functor", IN_STRUCT, freed);
    synchronize();
    launch("functor", IN_STRUCT, freed);
    launch("new", AS_ARGUMENT, live);
    expect_blame("new", REASON_KERNEL_FAULT_UNEXPLAINED, "functor");
}

static void one_host_address_among_several_proves_nothing(void **state)
{
    launch("first", IN_STRUCT, host);
    launch("second", IN_STRUCT, host);
    expect_blame("first", REASON_KERNEL_FAULT_SUSPECT, "second");
}

static void a_free_after_the_launch_is_innocent(void **state)
{
    launch("early", IN_STRUCT, live);
    release(live);
    expect_blame("early", REASON_KERNEL_FAULT_UNEXPLAINED, "");
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

RUN(TEST(a_loop_asks_the_runtime_once), TEST(a_verdict_ends_when_the_address_is_reused),
    TEST(the_end_of_a_live_block_is_no_freed_pointer),
    TEST(only_a_whole_argument_is_judged_on_sight), TEST(the_worst_address_is_blamed),
    TEST(a_finished_launch_clears_its_addresses),
    TEST(one_host_address_among_several_proves_nothing), TEST(a_free_after_the_launch_is_innocent))
