/* Events of contexts, and of access between devices. */
#include "core/events/contexts.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/checks/access/faults.h"
#include "core/checks/leaks/leaks.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "core/strict/policy.h"
#include "core/strict/sweeps.h"

void context_created(uintptr_t handle)
{
    tracking_note_use();
    core_lock();
    context_add(handle);
    core_unlock();
}

void context_ending(struct call *call, uintptr_t context)
{
    sweep_all(call, context);
}

void context_destroyed(struct call *call, uintptr_t context, bool is_reset)
{
    kernel_handles_expired();
    if (call->fault) { /* our last look at the blocks met it */
        faults_explain(call);
        call->fault = NULL;
    }
    strict_context_ended(call, context);
    call->fault = NULL;
    if (!context || !leaks_judge_context(call, context, is_reset))
        return;

    SCOPED_LOCK;
    device_faulted = false;
    order_finish_device(call, order_now());
    BLOCKS_FOR_EACH(block) {
        if (block->ownership.context == context) {
            block->lost_in_reset = true;
            block->freed_stack = call->stack;
            block->freed_api = call->api;
            blocks_retire(block);
        }
    }
    RESOURCES_FOR_EACH(resource) {
        if (resource->ownership.context == context)
            resource_forget(resource);
    }
    context_forget(context);
}
