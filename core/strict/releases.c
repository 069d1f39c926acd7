/* Sends a freed block to the quarantine, to its loop's ring, or back to the runtime. */
#include "core/strict/releases.h"

#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/red_zones.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/strict/budget.h"
#include "core/strict/quarantine.h"
#include "core/strict/recycling.h"

/*
 * A free that must not wait cannot make room in a full quarantine, so the runtime gets the block
 * unchecked. The exception is a block that our poison may still be on its way to: the runtime could
 * reuse the memory at once, and the poison would land in its new owner's data.
 */
static bool must_bypass_quarantine(const struct call *call, const struct release *release,
                                   const struct padding *padding, size_t budget)
{
    bool is_safe = call->stream || (release->skips_wait && order_may_be_finished(release->born));
    return is_safe && !padding->is_guarded &&
           !quarantine_has_room_locked(padding->memory.size, budget);
}

/* Returns the padding that is to go into the quarantine, or NULL. */
static struct padding *take_over(const struct call *call, struct release *release, bool is_valid,
                                 size_t budget)
{
    SCOPED_LOCK;
    struct padding *padding = padding_at(release->address);
    /* A valid free inside a padding is a late record of the block that was there before it. */
    if (!padding || (is_valid && padding->user.start != release->address))
        return NULL;
    /* Once tracking has stopped, the model may not know the block. */
    is_valid |= tracking.stopped && padding->user.start == release->address;
    if (!is_valid || padding->is_freed) {
        release->is_taken_over = release->is_refused = true;
        return NULL;
    }
    padding->is_to_be_kept =
        !tracking.stopped && !release->skips_wait && recycling_wants_locked(call, padding);
    if (!padding->is_to_be_kept && must_bypass_quarantine(call, release, padding, budget)) {
        release->for_runtime = padding->memory.start;
        quarantine_forget_locked(padding);
        return NULL;
    }
    release->is_taken_over = true;
    padding->is_closed = false; /* it has outlived its context */
    padding->is_freed = true;
    padding->is_freed_in_stream = call->stream;
    padding->freed_at = call->stream          ? call->moment
                        : release->skips_wait ? release->born
                                              : UINT64_MAX;
    return padding;
}

static void poison_in_stream(struct call *call, struct padding *padding)
{
    if (!call->stream || padding->is_guarded || !FEATURE_IS_ON(poison) ||
        !FEATURE_IS_ON(quarantine))
        return;
    bool is_queued = red_zones_poison_freed(call, padding, true);
    SCOPED_LOCK;
    padding->is_spoiled |= !is_queued;
    /* Another thread's wait may have covered the free's own moment, but not the poison. */
    order_enqueue(call);
    padding->freed_at = call->moment;
}

void strict_release(struct call *call, struct release *release, bool is_valid)
{
    ASSERT_UNLOCKED();
    if (!has_paddings)
        return;
    release->padding = take_over(call, release, is_valid, budget_of(call));
    paddings_await_readers_unlocked();
}

void strict_released(struct call *call, const struct release *release)
{
    ASSERT_UNLOCKED();
    struct padding *padding = release->padding;
    if (!padding ||
        (padding->is_to_be_kept && recycling_keep(call, release->address, release->device_is_idle)))
        return;
    poison_in_stream(call, padding);
    quarantine_admit(release->address);
    if (release->skips_wait) /* the program's next wait will settle the block */
        return;
    recycling_make_room(call);
    quarantine_settle(call, release->device_is_idle);
    quarantine_trim(call, budget_of(call), release->device_is_idle);
}
