/*
 * Two queues of freed paddings, oldest first: those that work may still use, and those that have
 * settled (see policy.c). A thread takes a padding off its queue before it lets go of the lock to
 * work on it, so no two threads work on the same one.
 */
#include "core/strict/quarantine.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/checks/access/red_zones.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/strict/budget.h"

/* The limits that trimming restores. A free that must not wait cannot trim, and may double them. */
enum { USUAL_BLOCKS = 512, SHARE_OF_BUDGET = 4 };

static PER_PROCESS struct queue {
    struct padding *oldest, **end;
} unsettled, settled;
static PER_PROCESS size_t queued_blocks, queued_bytes;

static struct queue *queue_of(const struct padding *padding)
{
    return padding->is_settled ? &settled : &unsettled;
}

/* A guarded block that has settled keeps only its addresses. */
static size_t bytes_held_by(const struct padding *padding)
{
    return padding->is_guarded && padding->is_settled ? 0 : padding->memory.size;
}

static void append(struct padding *padding)
{
    struct queue *queue = queue_of(padding);
    padding->newer = NULL;
    *(queue->oldest ? queue->end : &queue->oldest) = padding;
    queue->end = &padding->newer;
    queued_blocks++;
    queued_bytes += bytes_held_by(padding);
}

/* Unlinks what the link points to, which is NULL at the end of a queue. */
static struct padding *take(struct padding **link)
{
    struct padding *padding = *link;
    if (!padding)
        return NULL;
    *link = padding->newer;
    if (!padding->newer)
        queue_of(padding)->end = link;
    queued_blocks--;
    queued_bytes -= bytes_held_by(padding);
    return padding;
}

bool quarantine_has_room_locked(size_t bytes, size_t budget)
{
    ASSERT_LOCKED();
    return queued_blocks <= (size_t)2 * USUAL_BLOCKS &&
           queued_bytes + bytes <= 2 * budget / SHARE_OF_BUDGET;
}

void quarantine_forget_locked(struct padding *padding)
{
    ASSERT_LOCKED();
    paddings_remove(padding);
    budget_refund(padding->cost);
    arena_free(padding, sizeof *padding);
}

void quarantine_admit(uintptr_t address)
{
    SCOPED_LOCK;
    struct padding *padding = padding_at(address);
    if (!padding)
        return;
    budget_refund(padding->cost);
    padding->cost = 0;
    append(padding);
}

static bool has_finished(const struct call *call, const struct padding *padding,
                         bool device_is_idle)
{
    if (padding->backend != call->backend)
        return false;
    if (padding->freed_at != UINT64_MAX)
        return order_is_finished(padding->freed_at);
    int device = padding->memory.place.device;
    return device_is_idle && (device == call->device || device == NO_DEVICE) &&
           padding->context == call->context;
}

static struct padding *take_finished(const struct call *call, bool device_is_idle)
{
    SCOPED_LOCK;
    struct padding **link = &unsettled.oldest;
    while (*link && !has_finished(call, *link, device_is_idle))
        link = &(*link)->newer;
    return take(link);
}

void quarantine_settle(struct call *call, bool device_is_idle)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_finished(call, device_is_idle));) {
        red_zones_check(call, padding);
        if (padding->is_guarded)
            padding->backend->device_ops->unmap(call, padding->memory);
        else if (FEATURE_IS_ON(poison) && FEATURE_IS_ON(quarantine) && !padding->is_freed_in_stream)
            padding->is_spoiled |= !red_zones_poison_freed(call, padding, false);
        SCOPED_LOCK;
        padding->is_settled = true;
        append(padding);
    }
}

static struct padding forget(struct padding *padding)
{
    SCOPED_LOCK;
    struct padding copy = *padding;
    quarantine_forget_locked(padding);
    return copy;
}

static void discard(struct call *call, struct padding *padding, bool has_memory)
{
    /* This comes first, because the runtime may give the addresses to another thread at once. */
    struct padding gone = forget(padding);
    const struct device_ops *ops = gone.backend->device_ops;
    if (gone.is_guarded) {
        if (!gone.is_settled)
            ops->unmap(call, gone.memory);
        ops->unreserve(call, padding_slice(&gone, gone.range.start, range_end(&gone.range)));
    } else if (has_memory) {
        ops->release(call, gone.memory, gone.is_pooled);
    }
}

static struct padding *take_surplus(const struct call *call, size_t budget, bool may_wait)
{
    SCOPED_LOCK;
    bool has_too_many = queued_blocks > (FEATURE_IS_ON(quarantine) && budget ? USUAL_BLOCKS : 0);
    if (!has_too_many && queued_bytes <= budget / SHARE_OF_BUDGET)
        return NULL;
    for (struct padding **link = &settled.oldest; *link; link = &(*link)->newer) {
        const struct padding *padding = *link;
        bool helps = has_too_many || bytes_held_by(padding);
        if (helps && padding->backend == call->backend && (may_wait || padding->is_pooled))
            return take(link);
    }
    return NULL;
}

void quarantine_trim(struct call *call, size_t budget, bool may_wait)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_surplus(call, budget, may_wait));) {
        if (FEATURE_IS_ON(quarantine))
            red_zones_check_freed(call, padding);
        discard(call, padding, true);
    }
}

static void take_out(struct padding *padding)
{
    struct padding **link = &queue_of(padding)->oldest;
    while (*link && *link != padding)
        link = &(*link)->newer;
    take(link);
}

/* The first padding from this address on that has ended with the context, or NULL. */
static struct padding *take_lost(const struct call *call, uintptr_t context, uintptr_t from)
{
    SCOPED_LOCK;
    for (struct padding *padding; (padding = padding_from(from));
         from = range_end(&padding->range)) {
        if (padding->memory.context != context || padding->backend != call->backend)
            continue;
        if (padding->is_freed)
            take_out(padding);
        const struct block *block = blocks_live_at(padding->user.start);
        if (!block || block->ownership.context)
            return padding;
        padding->memory.context = 0; /* the block outlives contexts */
    }
    return NULL;
}

void quarantine_drop_context(struct call *call, uintptr_t context)
{
    ASSERT_UNLOCKED();
    uintptr_t from = 0;
    for (struct padding *padding; (padding = take_lost(call, context, from));) {
        from = range_end(&padding->range);
        discard(call, padding, false);
    }
}
