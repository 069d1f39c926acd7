/* Takes blocks through strict mode by way of the events, over a runtime made of host memory. */
#include "core/events/events.h"
#include "core/model/paddings.h"
#include "tests/core/unit/fake_runtime.h"
#include "tests/unit.h"

enum { GRANULE = 4096, SIZE = 1024, CONTEXT = 7 };

static struct runtime {
    size_t used, granule;
    size_t requests[3], request_count;
    int refusals; /* of the requests to come */
    bool refuses_grants;
    int reserved, mapped, released, waits;
    unsigned granted;                 /* a bit for each device */
    void (*during_next_poison)(void); /* stands for another thread */
} runtime;
static _Alignas(GRANULE) char memory[16 * GRANULE];

static uintptr_t take_memory(size_t size)
{
    uintptr_t start = (uintptr_t)memory + runtime.used;
    runtime.used += (size + GRANULE - 1) / GRANULE * GRANULE;
    assert_true(runtime.used <= sizeof memory);
    return start;
}

static uintptr_t reserve(struct call *call, size_t size)
{
    runtime.reserved++;
    return take_memory(size);
}

static void unreserve(struct call *call, struct device_span span)
{
    runtime.reserved--;
}

static bool map(struct call *call, struct device_span span)
{
    runtime.mapped++;
    return true;
}

static void unmap(struct call *call, struct device_span span)
{
    runtime.mapped--;
}

static bool grant(struct call *call, struct device_span span, int device)
{
    runtime.granted |= 1U << device;
    return !runtime.refuses_grants;
}

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    void (*interlude)(void) = runtime.during_next_poison;
    runtime.during_next_poison = NULL;
    if (interlude)
        interlude();
    for (size_t i = 0; i < span.size / POISON_SIZE; i++)
        ((uint16_t *)span.start)[i] = POISON;
    return true;
}

static bool read_back(struct call *call, struct device_span span, void *into)
{
    memcpy(into, (const void *)span.start, span.size);
    return true;
}

static void give_back(struct call *call, struct device_span span, bool is_pooled)
{
    runtime.released++;
}

static void describe_device(struct call *call, int device, struct device_traits *traits)
{
    *traits = (struct device_traits){.free_bytes = 1 << 30, .granule = runtime.granule};
}

static bool synchronize(struct call *call, bool whole_device)
{
    runtime.waits++;
    return true;
}

static const struct backend backend = {
    .name = "test",
    .queries = {.locate = locate, .describe_device = describe_device, .synchronize = synchronize},
    .device_ops = &(const struct device_ops){.poison = poison,
                                             .read = read_back,
                                             .release = give_back,
                                             .reserve = reserve,
                                             .map = map,
                                             .grant = grant,
                                             .unmap = unmap,
                                             .unreserve = unreserve}};

#define CALL (&(struct call){.backend = &backend, .api = __func__})

static void start(const char *text, struct runtime fresh)
{
    restart_core(text);
    runtime = fresh;
}

static char *allocate(void)
{
    struct call *call = CALL;
    struct allocation allocation = {
        .kind = BLOCK_DEVICE, .place = place_of(SPACE_DEVICE, 0), .size = SIZE, .context = CONTEXT};
    enum outcome outcome = OUTCOME_DONE;
    runtime.request_count = 0;
    for (size_t size = SIZE; allocation_next_attempt(call, &allocation, outcome, &size);) {
        assert_true(runtime.request_count < LENGTH(runtime.requests));
        runtime.requests[runtime.request_count++] = size;
        outcome = runtime.refusals-- > 0 ? OUTCOME_NO_MEMORY : OUTCOME_DONE;
        allocation.address = outcome == OUTCOME_DONE ? take_memory(size) : 0;
    }
    allocation_made(call, &allocation, outcome);
    return (char *)allocation.address;
}

static struct release release(const char *block)
{
    struct call *call = CALL;
    struct release release = {.address = (uintptr_t)block, .accepts = ACCEPTS(BLOCK_DEVICE)};
    release_begin(call, &release);
    release_end(call, &release, release.is_refused ? OUTCOME_REFUSED : OUTCOME_DONE);
    return release;
}

static void red_zones_are_read_at_the_free(void **state)
{
    static const struct {
        int offset;
        unsigned found;
    } writes[] = {{-1, 1}, {0, 0}, {SIZE - 1, 0}, {SIZE, 1}};
    for (size_t i = 0; i < LENGTH(writes); i++) {
        start("mode=strict", (struct runtime){0});
        char *block = allocate();
        block[writes[i].offset] = 0;
        assert_true(release(block).is_taken_over);
        assert_int_equal(run_occurrences(FINDING_OUT_OF_BOUNDS), writes[i].found);
    }
}

static void a_freed_block_is_held_back_and_watched(void **state)
{
    for (unsigned writes = 0; writes <= 1; writes++) {
        start("mode=strict", (struct runtime){0});
        char *block = allocate();
        release(block);
        assert_int_equal(runtime.released, 0);
        memset(block, 0, writes);
        context_ending(CALL, CONTEXT);
        assert_int_equal(run_occurrences(FINDING_USE_AFTER_FREE), writes);
        assert_true(release(block).is_refused);
    }
}

static void a_shortage_empties_the_quarantine_and_ends_padding(void **state)
{
    start("mode=strict", (struct runtime){0});
    release(allocate());
    runtime.refusals = 1;
    assert_non_null(allocate());
    assert_int_equal(runtime.released, 1);
    assert_int_equal(runtime.request_count, 2);
    assert_true(runtime.requests[0] > SIZE);
    assert_int_equal(runtime.requests[1], SIZE);
    assert_int_equal(run_occurrences(FINDING_OUT_OF_MEMORY), 0);
    allocate();
    assert_int_equal(runtime.requests[0], SIZE);
}

static void only_strict_mode_asks_again_and_only_once(void **state)
{
    start("mode=strict", (struct runtime){.refusals = 3});
    assert_null(allocate());
    assert_int_equal(runtime.request_count, 2);
    start("mode=watch", (struct runtime){.refusals = 3});
    assert_null(allocate());
    assert_int_equal(runtime.request_count, 1);
}

static void a_guarded_block_keeps_only_its_addresses_after_the_free(void **state)
{
    start("mode=strict", (struct runtime){.granule = GRANULE});
    char *block = allocate();
    assert_int_equal(runtime.request_count, 0);
    assert_ptr_equal(block + SIZE, &memory[(size_t)2 * GRANULE]);
    assert_int_equal(runtime.mapped, 1);
    release(block);
    assert_int_equal(runtime.mapped, 0);
    assert_int_equal(runtime.reserved, 1);
    context_destroyed(CALL, CONTEXT, false);
    assert_int_equal(runtime.reserved, 0);
}

static void a_failed_guard_is_undone_and_leaves_red_zones(void **state)
{
    start("mode=strict", (struct runtime){.granule = GRANULE, .refuses_grants = true});
    assert_false(query_is_core_mapping((uintptr_t)allocate()));
    assert_int_equal(runtime.mapped, 0);
    assert_int_equal(runtime.reserved, 0);
    assert_true(runtime.requests[0] > SIZE);
}

static void nothing_waits_for_the_device_during_a_capture(void **state)
{
    enum { SUPPLIED_GRAPH = 100, NEW_GRAPH };
    start("mode=strict", (struct runtime){0});
    capture_beginning();
    capture_began(SUPPLIED_GRAPH);
    capture_beginning(); /* which counts before the runtime has answered */
    assert_false(capture_ended(SUPPLIED_GRAPH));
    release(allocate());
    assert_int_equal(runtime.waits, 0);
    assert_true(capture_ended(NEW_GRAPH));
    release(allocate());
    assert_int_equal(runtime.waits, 1);
}

static void let_the_second_gpu_reach_the_first(void)
{
    device_set_peer(&(struct call){.backend = &backend, .device = 1}, 0, true);
}

static void a_peer_reaches_a_block_that_was_being_made_when_it_was_enabled(void **state)
{
    start("mode=strict", (struct runtime){.granule = GRANULE});
    allocate();
    assert_int_equal(runtime.granted, 1);
    start("mode=strict",
          (struct runtime){.granule = GRANULE,
                           .during_next_poison = let_the_second_gpu_reach_the_first});
    allocate();
    assert_int_equal(runtime.granted, 3);
}

static void wait_for_the_device(void)
{
    struct wait wait = {WAIT_FOR_DEVICE};
    wait_begin(&wait);
    wait_end(CALL, &wait, OUTCOME_DONE);
}

static void a_wait_before_a_freed_blocks_poison_is_queued_does_not_settle_it(void **state)
{
    start("mode=strict", (struct runtime){0});
    struct release release = {.address = (uintptr_t)allocate(), .accepts = ACCEPTS(BLOCK_DEVICE)};
    struct call *call = CALL;
    call->stream = STREAM_LEGACY;
    runtime.during_next_poison = wait_for_the_device;
    release_begin(call, &release);
    release_end(call, &release, OUTCOME_DONE);
    assert_false(release.padding->is_settled);
    wait_for_the_device();
    assert_true(release.padding->is_settled);
}

static void freed_blocks_are_left_alone_while_their_context_may_be_ending(void **state)
{
    start("mode=strict", (struct runtime){0});
    release(allocate());
    context_may_end(CALL, CONTEXT);
    context_free_quarantined(CALL);
    assert_int_equal(runtime.released, 0);
    context_survived(CALL, CONTEXT);
    context_free_quarantined(CALL);
    assert_int_equal(runtime.released, 1);
}

RUN(cmocka_unit_test(a_peer_reaches_a_block_that_was_being_made_when_it_was_enabled),
    cmocka_unit_test(a_wait_before_a_freed_blocks_poison_is_queued_does_not_settle_it),
    cmocka_unit_test(freed_blocks_are_left_alone_while_their_context_may_be_ending),
    cmocka_unit_test(red_zones_are_read_at_the_free),
    cmocka_unit_test(a_freed_block_is_held_back_and_watched),
    cmocka_unit_test(a_shortage_empties_the_quarantine_and_ends_padding),
    cmocka_unit_test(only_strict_mode_asks_again_and_only_once),
    cmocka_unit_test(a_guarded_block_keeps_only_its_addresses_after_the_free),
    cmocka_unit_test(a_failed_guard_is_undone_and_leaves_red_zones),
    cmocka_unit_test(nothing_waits_for_the_device_during_a_capture))
