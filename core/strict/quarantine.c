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
#include "core/base/table.h"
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

/* By a hash of the context, how many of its paddings threads have taken off the queues. */
static PER_PROCESS atomic_int taken_counts[64];

static atomic_int *taken_count_of(uintptr_t context)
{
    return &taken_counts[table_hash(&context, sizeof context) % LENGTH(taken_counts)];
}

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

void quarantine_expect_locked(const struct padding *padding)
{
    ASSERT_LOCKED();
    ++*taken_count_of(padding->memory.context);
}

void quarantine_admit_expected(const struct padding *padding)
{
    atomic_int *taken_count = taken_count_of(padding->memory.context);
    quarantine_admit(padding->user.start);
    --*taken_count;
}

static bool has_finished(const struct call *call, const struct padding *padding,
                         bool device_is_idle)
{
    if (padding->backend != call->backend || padding->is_closed)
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
    if (*link) {
        (*link)->is_settling = true;
        ++*taken_count_of((*link)->memory.context);
    }
    return take(link);
}

void quarantine_settle(struct call *call, bool device_is_idle)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_finished(call, device_is_idle));) {
        red_zones_check(call, padding);
        paddings_await_readers_unlocked();
        bool has_failed = false;
        if (padding->is_guarded)
            padding->backend->device_ops->unmap(call, padding->memory);
        else if (FEATURE_IS_ON(poison) && FEATURE_IS_ON(quarantine) && !padding->is_freed_in_stream)
            has_failed = !red_zones_poison_freed(call, padding, false);
        SCOPED_LOCK;
        padding->is_spoiled |= has_failed;
        padding->is_settling = false;
        padding->is_settled = true;
        append(padding);
        --*taken_count_of(padding->memory.context);
    }
}

static struct padding forget(struct padding *padding)
{
    SCOPED_LOCK;
    struct padding copy = *padding;
    quarantine_forget_locked(padding);
    return copy;
}

/* The padding must be forgotten first, since the runtime may give its addresses out at once. */
static void discard(struct call *call, const struct padding *gone, bool has_memory)
{
    paddings_await_readers_unlocked();
    const struct device_ops *ops = gone->backend->device_ops;
    if (gone->is_guarded) {
        if (!gone->is_settled)
            ops->unmap(call, gone->memory);
        ops->unreserve(call, padding_slice(gone, gone->range.start, range_end(&gone->range)));
    } else if (has_memory) {
        ops->release(call, gone->memory, gone->is_pooled);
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
        if (helps && padding->backend == call->backend && !padding->is_closed &&
            (may_wait || padding->is_pooled)) {
            ++*taken_count_of(padding->memory.context);
            return take(link);
        }
    }
    return NULL;
}

void quarantine_trim(struct call *call, size_t budget, bool may_wait)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_surplus(call, budget, may_wait));) {
        atomic_int *taken_count = taken_count_of(padding->memory.context);
        if (FEATURE_IS_ON(quarantine))
            red_zones_check_freed(call, padding);
        struct padding gone = forget(padding);
        discard(call, &gone, true);
        --*taken_count;
    }
}

void quarantine_empty(struct call *call, bool device_is_idle)
{
    quarantine_settle(call, device_is_idle);
    quarantine_trim(call, 0, true);
}

static void set_closed(const struct call *call, uintptr_t context, bool is_closed)
{
    SCOPED_LOCK;
    for (struct padding *padding = padding_from(0); padding;
         padding = padding_from(range_end(&padding->range))) {
        if (padding->memory.context == context && padding->backend == call->backend) {
            padding->is_closed = is_closed;
            padding->is_due &= !is_closed;
        }
    }
}

void quarantine_close_context(const struct call *call, uintptr_t context)
{
    ASSERT_UNLOCKED();
    set_closed(call, context, true);
    yield_until_zero(taken_count_of(context));
    paddings_await_readers_unlocked();
}

void quarantine_reopen_context(const struct call *call, uintptr_t context)
{
    set_closed(call, context, false);
}

static void take_out(struct padding *padding)
{
    struct padding **link = &queue_of(padding)->oldest;
    while (*link && *link != padding)
        link = &(*link)->newer;
    take(link);
}

void quarantine_vacate_locked(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    for (struct padding *padding;
         (padding = padding_overlapping(start, size)) && padding->is_closed;) {
        if (padding->is_freed)
            take_out(padding);
        quarantine_forget_locked(padding);
    }
}

/*
 * Forgets the next padding after `gone` that has ended with the context, and copies it there. That
 * takes one hold of the lock, since another thread's new block may vacate it at any time.
 */
static bool forget_next_lost(const struct call *call, uintptr_t context, struct padding *gone)
{
    SCOPED_LOCK;
    for (struct padding *padding = padding_from(range_end(&gone->range)); padding;
         padding = padding_from(range_end(&padding->range))) {
        if (padding->memory.context != context || padding->backend != call->backend)
            continue;
        if (padding->is_freed)
            take_out(padding);
        const struct block *block = blocks_live_at(padding->user.start);
        if (!block || block->ownership.context) {
            *gone = *padding;
            quarantine_forget_locked(padding);
            return true;
        }
        padding->memory.context = 0; /* the block outlives contexts */
    }
    return false;
}

void quarantine_drop_context(struct call *call, uintptr_t context)
{
    ASSERT_UNLOCKED();
    quarantine_close_context(call, context);
    for (struct padding gone = {0}; forget_next_lost(call, context, &gone);)
        discard(call, &gone, false);
}
