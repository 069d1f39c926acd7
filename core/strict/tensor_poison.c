/*
 * A pool hands out memory that earlier work of the same stream may still be using, so poison is
 * written in the order of that stream. It then arrives at some later time, of which the program
 * knows nothing: it may well fill a fresh tensor on another stream, without a wait. Such a use is
 * held back until the poison has arrived. The model of order is not told of that wait, so that it
 * hides no race.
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
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/queries/device_traits.h"
#include "core/queries/tensor_streams.h"
#include "core/strict/budget.h"

#include <stdatomic.h>

enum { PADDING = 512, SHARE_OF_BUDGET = 4 };

/* The value of call->awaited_stream if the call uses tensors of several streams. */
#define ALL_STREAMS UINTPTR_MAX

static PER_PROCESS atomic_bool has_poisoned;

size_t tensor_poison_padding(void)
{
    bool is_wanted = FEATURE_IS_ON(red_zones) && !device_faulted;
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
    SCOPED_LOCK;
    order_enqueue(call);
    struct block *tensor = suballocation_live_at(address);
    if (tensor) {
        tensor->born = call->moment;
        tensor->has_zone = FEATURE_IS_ON(red_zones) && tensor->padding >= sizeof(uint64_t);
    }
}

void tensor_poison_note_use_locked(struct call *call, struct block *block)
{
    ASSERT_LOCKED();
    struct stream_of_tensor stream;
    if (!block->born || !block_has(block, TRAIT_CACHED) || order_will_follow(call, block->born) ||
        !tensor_stream_find(block, &stream))
        return;
    bool is_the_only_one = !call->awaited_stream || call->awaited_stream == stream.handle;
    call->awaited_stream = is_the_only_one ? stream.handle : ALL_STREAMS;
    block->born = 0;
}

void tensor_poison_note_copy(struct call *call, const struct copy *copy)
{
    if (!has_poisoned || call->captured)
        return;
    SCOPED_LOCK;
    const struct side *sides[] = {&copy->to, &copy->from};
    for (size_t i = 0; i < LENGTH(sides); i++) {
        struct block *block = allocation_at(copy_side_bytes(copy, sides[i]).start);
        if (block && sides[i]->stated != STATED_ARRAY)
            tensor_poison_note_use_locked(call, block);
    }
}

void tensor_poison_await(struct call *call)
{
    ASSERT_UNLOCKED();
    if (!call->awaited_stream || !call->backend->queries.synchronize)
        return;
    uintptr_t own_stream = call->stream;
    call->stream = call->awaited_stream;
    call->backend->queries.synchronize(call, call->awaited_stream == ALL_STREAMS);
    call->stream = own_stream;
    call->awaited_stream = 0;
}
