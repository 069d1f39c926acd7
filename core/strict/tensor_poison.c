/*
 * A pool hands out memory that earlier work of the same stream may still be using, so poison is
 * written in the order of that stream. It then arrives at some later time, of which the program
 * knows nothing: it may well fill a fresh tensor on another stream, without a wait. So an event of
 * ours follows each poison, and the stream of such a use waits for that event. Unlike a wait of the
 * host, this spoils no capture, and works across GPUs and after the tensor's stream is destroyed.
 * Only a use without a stream, such as MPI's, holds the host back. The model of order is not told
 * of the wait, so that it hides no race.
 *
 * There is one event for each timeline of that model, and it stands behind the latest poison there.
 * So a use may wait for more of that stream's work than it has to.
 */
#include "core/strict/tensor_poison.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/checks/access/conflicts.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/devices.h"
#include "core/model/graphs.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/queries/device_traits.h"
#include "core/queries/tensor_streams.h"
#include "core/strict/budget.h"

#include <stdatomic.h>

enum { PADDING = 512, SHARE_OF_BUDGET = 4 };

static_assert((int)OWN_EVENTS == (int)TIMELINES, "each timeline has one event");

static PER_PROCESS atomic_bool has_poisoned;
/* The latest poison on each timeline, and the context that has the event behind it. */
static PER_PROCESS moment_t latest[TIMELINES];
static PER_PROCESS _Atomic uintptr_t event_contexts[TIMELINES];

size_t tensor_poison_padding(void)
{
    bool is_wanted =
        FEATURE_IS_ON(red_zones) && !device_faulted && tensor_streams_may_be_supported();
    return is_wanted && budget_can_afford(PADDING, budget_as_last_asked() / SHARE_OF_BUDGET)
               ? PADDING
               : 0;
}

/* A pool takes all the memory that it can get, so strict mode steps back before a request fails. */
static void give_way_if_memory_is_short(struct call *call, struct place place)
{
    size_t capacity = device_traits(call, call->device).free_bytes;
    bool is_short = false;
    {
        SCOPED_LOCK;
        const struct usage *usage = usage_of(place, NULL);
        is_short = capacity && usage && usage->live > capacity / 8 * 7;
    }
    if (budget_of(call) && is_short)
        budget_withdraw();
}

/* Returns what is to be poisoned, which is nothing if that could do harm. */
static struct device_span plan(uintptr_t address, struct stream_of_tensor *stream)
{
    SCOPED_LOCK;
    const struct block *tensor = suballocation_live_at(address);
    if (!tensor || tensor->range.start != address || !tensor_stream_find(tensor, stream) ||
        conflicts_is_pending_elsewhere(tensor, tensor->stream))
        return (struct device_span){0};
    uintptr_t end = range_end(&tensor->range);
    uintptr_t start = FEATURE_IS_ON(poison) ? address : round_down(end, POISON_SIZE);
    end = round_down(end + (FEATURE_IS_ON(red_zones) ? tensor->padding : 0), POISON_SIZE);
    return (struct device_span){.start = start, .size = end - start, .place = block_place(tensor)};
}

/* Returns the timeline that the poison is on. */
static unsigned note_poisoned(struct call *call, uintptr_t address)
{
    SCOPED_LOCK;
    order_enqueue(call);
    struct block *tensor = suballocation_live_at(address);
    if (tensor) {
        tensor->born = call->moment;
        tensor->has_zone = FEATURE_IS_ON(red_zones) && tensor->padding >= sizeof(uint64_t);
    }
    latest[moment_timeline(call->moment)] = call->moment;
    return moment_timeline(call->moment);
}

void tensor_poison_fresh(struct call *call, uintptr_t address)
{
    ASSERT_UNLOCKED();
    struct stream_of_tensor stream;
    struct device_span span = plan(address, &stream);
    if (!span.size || !tensor_stream_enter(call, stream))
        return;
    give_way_if_memory_is_short(call, span.place);
    if (!call->backend->device_ops->poison(call, span, true))
        return;
    has_poisoned = true;
    unsigned timeline = note_poisoned(call, address);
    uintptr_t context = call->backend->device_ops->record(call, timeline);
    if (context)
        event_contexts[timeline] = context;
    else /* no later use could wait for it */
        call->backend->queries.synchronize(call, false);
}

void tensor_poison_note_use_locked(struct call *call, const struct block *block)
{
    ASSERT_LOCKED();
    if (!block || !block->born || !block_has(block, TRAIT_CACHED) ||
        order_surely_follows(call, block->born))
        return;
    const struct block *segment = cached_block_at(block->range.start);
    unsigned timeline = moment_timeline(block->born);
    if (segment && segment->site->backend == call->backend)
        call->awaited_poison[timeline / 64] |= UINT64_C(1) << timeline % 64;
}

void tensor_poison_note_write(struct call *call, uintptr_t address)
{
    if (!has_poisoned || call->captured)
        return;
    SCOPED_LOCK;
    tensor_poison_note_use_locked(call, allocation_at(address));
}

static void note_sides(struct call *call, const struct copy *copy)
{
    const struct side *sides[] = {&copy->to, &copy->from};
    for (size_t i = 0; i < LENGTH(sides); i++)
        if (sides[i]->stated != STATED_ARRAY)
            tensor_poison_note_use_locked(call,
                                          allocation_at(copy_side_bytes(copy, sides[i]).start));
}

void tensor_poison_note_copy(struct call *call, const struct copy *copy)
{
    if (!has_poisoned || call->captured)
        return;
    SCOPED_LOCK;
    note_sides(call, copy);
}

static bool follows_all_poison(const struct call *call)
{
    for (unsigned timeline = 0; timeline < TIMELINES; timeline++)
        if (latest[timeline] && !order_surely_follows(call, latest[timeline]))
            return false;
    return true;
}

/* It goes by addresses, since a new tensor may stand in for the one that the step was given. */
static void note_step(struct call *call, const struct stored_step *step)
{
    for (uint32_t i = 0; step->kind == STEP_LAUNCH && i < step->words.count; i++)
        tensor_poison_note_use_locked(call, allocation_at(step->words.items[i].value));
    if (step->kind == STEP_COPY)
        note_sides(call, &step->copy);
}

void tensor_poison_note_replay_locked(struct call *call, const struct graph *graph)
{
    ASSERT_LOCKED();
    if (!has_poisoned || follows_all_poison(call))
        return;
    for (const struct stored_step *step = graph->steps; step < graph->steps + graph->count; step++)
        if (!step->disabled)
            note_step(call, step);
}

void tensor_poison_await(struct call *call)
{
    ASSERT_UNLOCKED();
    if (!has_poisoned)
        return;
    for (unsigned word = 0; word < LENGTH(call->awaited_poison); word++) {
        for (uint64_t *bits = &call->awaited_poison[word]; *bits; *bits &= *bits - 1) {
            unsigned timeline = 64 * word + __builtin_ctzll(*bits);
            call->backend->device_ops->await(call, event_contexts[timeline], timeline);
        }
    }
}
