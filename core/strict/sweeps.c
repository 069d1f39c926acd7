/* Goes over the padded blocks, and hands those that are ready to the check of red zones. */
#include "core/strict/sweeps.h"

#include "core/base/lock.h"
#include "core/checks/access/red_zones.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/queries/padding_lookups.h"
#include "core/strict/budget.h"
#include "core/strict/quarantine.h"
#include "core/strict/recycling.h"

void sweep_finished(struct call *call)
{
    ASSERT_UNLOCKED();
    if (!has_paddings || device_faulted || !call->backend->device_ops)
        return;
    for (struct padding padding; red_zones_take_due(call->backend, &padding); padding_readers--)
        red_zones_check(call, &padding);
    quarantine_settle(call, false);
    quarantine_trim(call, budget_of(call), false);
}

bool sweep_has_work(const struct backend *backend)
{
    return has_paddings && padding_next(backend, &(struct padding){0});
}

/* Stream-ordered memory is poisoned in its stream, which may not have come that far. */
static bool is_poisoned_yet(const struct padding *padding)
{
    SCOPED_LOCK;
    const struct block *block = blocks_live_at(padding->user.start);
    return !padding->is_pooled || order_is_finished(block ? block->born : padding->freed_at);
}

/*
 * Renews the copy and joins padding_readers. False if the block is gone, or if another thread is
 * settling it or ending its context.
 */
static bool begin_reading(struct padding *copy)
{
    SCOPED_LOCK;
    const struct padding *padding = padding_at(copy->user.start);
    if (!padding || padding->is_settling || (padding->is_closed && padding->memory.context))
        return false;
    *copy = *padding;
    padding_readers++;
    return true;
}

void sweep_all(struct call *call, uintptr_t context)
{
    ASSERT_UNLOCKED();
    recycling_empty(call, context);
    for (struct padding padding = {0};
         !device_faulted && !call->fault && padding_next(call->backend, &padding);) {
        if ((context && padding.memory.context != context) || !begin_reading(&padding))
            continue;
        if (padding.is_settled)
            red_zones_check_freed(call, &padding);
        else if (is_poisoned_yet(&padding))
            red_zones_check(call, &padding);
        padding_readers--;
    }
}
