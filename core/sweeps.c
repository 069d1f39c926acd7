/* Goes over the padded blocks. */
#include "core/sweeps.h"

#include "core/order.h"
#include "core/quarantine.h"
#include "core/strict.h"

void sweep_finished(struct call *call)
{
    if (!engine.has_paddings || engine.device_faulted || !call->backend->read)
        return;
    for (struct padding padding;;) {
        engine_lock();
        bool found = padding_take_due(call->backend, &padding);
        engine_unlock();
        if (!found)
            break;
        padding_check_zones(call, &padding);
    }
    quarantine_settle(call, false);
    quarantine_trim(call, strict_budget(call), false);
}

bool sweep_has_work(const struct backend *backend)
{
    return engine.has_paddings && padding_next(backend, &(struct padding){0});
}

static bool is_poisoned_yet(const struct padding *padding)
{
    engine_lock();
    const struct block *block = blocks_live_at(padding->user.start);
    bool is = !padding->is_pooled || order_is_finished(block ? block->born : padding->freed_at);
    engine_unlock();
    return is;
}

void sweep_all(struct call *call, uintptr_t context)
{
    for (struct padding padding = {0};
         !engine.device_faulted && !call->fault && padding_next(call->backend, &padding);) {
        if (context && padding.memory.context != context)
            continue;
        if (padding.is_settled)
            padding_check_freed(call, &padding);
        else if (is_poisoned_yet(&padding))
            padding_check_zones(call, &padding);
    }
}
