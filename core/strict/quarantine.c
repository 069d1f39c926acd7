/* A queue of freed paddings, oldest first. One is off the queue while a thread works on it. */
#include "core/strict/quarantine.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/checks/access/red_zones.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/paddings.h"

enum { MOST_BLOCKS = 1024, SHARE_OF_BUDGET = 4 };

PER_PROCESS size_t strict_cost;
static PER_PROCESS struct queue {
    struct padding *oldest, **end;
} unsettled, settled;
static PER_PROCESS size_t count, bytes;

static size_t held_by(const struct padding *padding)
{
    return padding->is_guarded && padding->is_settled ? 0 : padding->memory.size;
}

bool quarantine_has_room(size_t size, size_t budget)
{
    return count <= MOST_BLOCKS && bytes + size <= 2 * budget / SHARE_OF_BUDGET;
}

static void append(struct padding *padding)
{
    struct queue *queue = padding->is_settled ? &settled : &unsettled;
    padding->newer = NULL;
    *(queue->oldest ? queue->end : &queue->oldest) = padding;
    queue->end = &padding->newer;
    count++;
    bytes += held_by(padding);
}

static struct padding *take(struct queue *queue, struct padding **link)
{
    struct padding *padding = *link;
    if (!padding)
        return NULL;
    *link = padding->newer;
    if (!padding->newer)
        queue->end = link;
    count--;
    bytes -= held_by(padding);
    return padding;
}

void quarantine_admit(struct padding *padding)
{
    core_lock();
    strict_cost -= padding->cost;
    padding->cost = 0;
    append(padding);
    core_unlock();
}

static struct padding *take_finished(const struct call *call, bool device_is_idle)
{
    core_lock();
    struct padding **link = &unsettled.oldest;
    for (; *link; link = &(*link)->newer) {
        int device = (*link)->memory.place.device;
        bool is_here =
            (device == call->device || device == NO_DEVICE) && (*link)->context == call->context;
        if ((*link)->backend == call->backend &&
            ((*link)->freed_at == UINT64_MAX ? device_is_idle && is_here
                                             : order_is_finished((*link)->freed_at)))
            break;
    }
    struct padding *padding = take(&unsettled, link);
    core_unlock();
    return padding;
}

void quarantine_settle(struct call *call, bool device_is_idle)
{
    for (struct padding *padding; (padding = take_finished(call, device_is_idle));) {
        red_zones_check(call, padding);
        if (padding->is_guarded)
            padding->backend->device_ops->unmap(call, padding->memory);
        else if (FEATURE_IS_ON(poison) && FEATURE_IS_ON(quarantine) && !padding->is_freed_in_stream)
            padding->is_spoiled |= !red_zones_poison_freed(call, padding, false);
        padding->is_settled = true;
        quarantine_admit(padding);
    }
}

static void discard(struct call *call, struct padding *padding, bool has_memory)
{
    struct padding gone = *padding;
    /* First off the books, because another thread may be given the addresses at once. */
    core_lock();
    ranges_remove(&paddings, &padding->range);
    strict_cost -= padding->cost;
    arena_free(padding, sizeof *padding);
    core_unlock();
    if (gone.is_guarded && !gone.is_settled)
        gone.backend->device_ops->unmap(call, gone.memory);
    if (gone.is_guarded)
        gone.backend->device_ops->unreserve(
            call, padding_slice(&gone, gone.range.start, range_end(&gone.range)));
    else if (has_memory)
        gone.backend->device_ops->release(call, gone.memory, gone.is_pooled);
}

static struct padding *take_surplus(const struct call *call, size_t budget, bool may_wait)
{
    core_lock();
    bool too_many = count > (FEATURE_IS_ON(quarantine) && budget ? MOST_BLOCKS / 2 : 0);
    bool is_over = too_many || bytes > budget / SHARE_OF_BUDGET;
    struct padding **link = &settled.oldest;
    while (is_over && *link &&
           ((*link)->backend != call->backend || (!too_many && !held_by(*link)) ||
            !(may_wait || (*link)->is_pooled)))
        link = &(*link)->newer;
    struct padding *padding = is_over ? take(&settled, link) : NULL;
    core_unlock();
    return padding;
}

void quarantine_trim(struct call *call, size_t budget, bool may_wait)
{
    for (struct padding *padding; (padding = take_surplus(call, budget, may_wait));) {
        if (FEATURE_IS_ON(quarantine))
            red_zones_check_freed(call, padding);
        discard(call, padding, true);
    }
}

static void take_out(struct padding *padding)
{
    struct queue *queue = padding->is_settled ? &settled : &unsettled;
    struct padding **link = &queue->oldest;
    while (*link && *link != padding)
        link = &(*link)->newer;
    take(queue, link);
}

void quarantine_drop_context(struct call *call, uintptr_t context)
{
    for (uintptr_t from = 0;;) {
        core_lock();
        struct padding *padding = padding_from(from);
        while (padding && (padding->memory.context != context || padding->backend != call->backend))
            padding = padding_from(range_end(&padding->range));
        const struct block *block = padding ? blocks_live_at(padding->user.start) : NULL;
        bool survives = block && !block->ownership.context;
        if (padding && padding->is_freed)
            take_out(padding);
        if (survives)
            padding->memory.context = 0;
        from = padding ? range_end(&padding->range) : 0;
        core_unlock();
        if (!padding)
            return;
        if (!survives)
            discard(call, padding, false);
    }
}
