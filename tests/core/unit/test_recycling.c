/* Runs loops of blocks in strict mode, over a runtime that scrubs only when it is waited for. */
#include "core/events/events.h"
#include "core/model/totals.h"
#include "core/stacks/stacks.h"
#include "core/strict/recycling.h"
#include "core/strict/sweeps.h"
#include "tests/core/unit/fake_runtime.h"
#include "tests/unit.h"

#include <pthread.h>
#include <unistd.h>

enum { CONTEXT = 7, SIZE = 16 << 10, ALIGNMENT = 512, FIRST_FREES = 64, TURNS = 400, BATCH = 40 };

static struct runtime {
    struct device_span queued[2 * BATCH];
    size_t queued_count, requests;
    atomic_size_t releases;
    void (*during_next_read)(void);
} runtime;

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    for (size_t i = 0; i < span.size / POISON_SIZE; i++)
        ((uint16_t *)span.start)[i] = POISON;
    return true;
}

static bool scrub(struct call *call, const struct scrub *job)
{
    assert_true(runtime.queued_count < LENGTH(runtime.queued));
    runtime.queued[runtime.queued_count++] = job->body;
    return true;
}

static bool synchronize(struct call *call, bool whole_device)
{
    while (runtime.queued_count)
        poison(call, runtime.queued[--runtime.queued_count], false);
    return true;
}

static bool read_back(struct call *call, struct device_span span, void *into)
{
    void (*interlude)(void) = runtime.during_next_read;
    runtime.during_next_read = NULL;
    if (interlude)
        interlude();
    synchronize(call, false);
    memcpy(into, (const void *)span.start, span.size);
    return true;
}

static void give_back(struct call *call, struct device_span span, bool is_pooled)
{
    runtime.releases++;
    free((void *)span.start);
}

static void describe_device(struct call *call, int device, struct device_traits *traits)
{
    *traits = (struct device_traits){.free_bytes = 1 << 30};
}

static const struct backend backend = {
    .name = "test",
    .queries = {.locate = locate, .describe_device = describe_device, .synchronize = synchronize},
    .device_ops = &(const struct device_ops){
        .poison = poison, .read = read_back, .release = give_back, .scrub = scrub}};

#define CALL (&(struct call){.backend = &backend, .api = __func__})

static void start(const char *text)
{
    restart_core(text);
    runtime = (struct runtime){0};
}

/* Every request comes from one stack, so its size says which loop it belongs to. */
static char *allocate(size_t size)
{
    static const struct stack *stack;
    struct call *call = CALL;
    call->stack = stack = runtime.requests ? stack : stack_of(call);
    struct allocation allocation = {
        .kind = BLOCK_DEVICE, .place = place_of(SPACE_DEVICE, 0), .size = size, .context = CONTEXT};
    while (allocation_next_attempt(call, &allocation, OUTCOME_DONE, &size)) {
        runtime.requests++;
        allocation.address = (uintptr_t)aligned_alloc(ALIGNMENT, size);
    }
    allocation_made(call, &allocation, OUTCOME_DONE);
    return (char *)allocation.address;
}

/* As many threads might, all frees wait for the device before the first of them goes on. */
static void release_together(char *const *blocks, size_t count)
{
    struct {
        struct call call;
        struct release release;
    } frees[BATCH];
    totals.launches++; /* which may have written the blocks */
    for (size_t i = 0; i < count; i++) {
        frees[i].call = *CALL;
        frees[i].release =
            (struct release){.address = (uintptr_t)blocks[i], .accepts = ACCEPTS(BLOCK_DEVICE)};
        release_begin(&frees[i].call, &frees[i].release);
    }
    for (size_t i = 0; i < count; i++)
        release_end(&frees[i].call, &frees[i].release, OUTCOME_DONE);
}

static size_t requests_of_a_loop(size_t size)
{
    size_t before = runtime.requests;
    for (int turn = 0; turn < TURNS; turn++)
        release_together(&(char *){allocate(size)}, 1);
    return runtime.requests - before;
}

static void a_loop_soon_stops_asking_the_runtime(void **state)
{
    start("mode=strict");
    assert_in_range(requests_of_a_loop(SIZE), FIRST_FREES, TURNS / 3);
    assert_in_range(requests_of_a_loop(SIZE), 0, 2);
}

static void a_loop_gets_the_room_of_those_that_are_over(void **state)
{
    start("mode=strict:budget=1");
    for (size_t size = SIZE; size < (size_t)2 * SIZE; size += SIZE / 4)
        requests_of_a_loop(size);
    requests_of_a_loop((size_t)2 * SIZE);
    assert_in_range(requests_of_a_loop((size_t)2 * SIZE), 0, 2);
}

static void no_block_is_handed_out_before_its_scrub_is_over(void **state)
{
    char *blocks[BATCH];
    start("mode=strict");
    for (int turn = 0; turn < FIRST_FREES; turn++)
        release_together(&(char *){allocate(SIZE)}, 1);
    for (size_t i = 0; i < BATCH; i++)
        blocks[i] = allocate(SIZE);
    release_together(blocks, BATCH);
    for (size_t i = 0; i < BATCH; i++) {
        blocks[i] = allocate(SIZE);
        blocks[i][0] = 1;
    }
    synchronize(CALL, true);
    for (size_t i = 0; i < BATCH; i++)
        assert_int_equal(blocks[i][0], 1);
}

static char *contested;
static pthread_t other_thread;

static void *release_contested(void *unused)
{
    release_together(&contested, 1);
    return unused;
}

static void let_another_thread_free(void)
{
    pthread_create(&other_thread, NULL, release_contested, NULL);
    usleep(100000);
    assert_int_equal(runtime.releases, 0);
}

static void a_block_stays_while_another_thread_reads_its_red_zones(void **state)
{
    start("mode=strict:quarantine=0");
    contested = allocate(SIZE);
    runtime.during_next_read = let_another_thread_free;
    sweep_all(CALL, 0);
    pthread_join(other_thread, NULL);
    assert_int_equal(runtime.releases, 1);
}

static atomic_bool is_closed;

static void *close_context(void *unused)
{
    context_may_end(CALL, CONTEXT);
    is_closed = true;
    return unused;
}

static void let_another_thread_close_the_context(void)
{
    pthread_create(&other_thread, NULL, close_context, NULL);
    usleep(100000);
    assert_false(is_closed);
}

static void a_context_stays_while_another_thread_takes_a_block_from_its_loop(void **state)
{
    start("mode=strict");
    requests_of_a_loop(SIZE);
    runtime.during_next_read = let_another_thread_close_the_context;
    recycling_empty(CALL, 0);
    pthread_join(other_thread, NULL);
    assert_true(is_closed);
}

RUN(cmocka_unit_test(a_context_stays_while_another_thread_takes_a_block_from_its_loop),
    cmocka_unit_test(a_block_stays_while_another_thread_reads_its_red_zones),
    cmocka_unit_test(a_loop_soon_stops_asking_the_runtime),
    cmocka_unit_test(a_loop_gets_the_room_of_those_that_are_over),
    cmocka_unit_test(no_block_is_handed_out_before_its_scrub_is_over))
