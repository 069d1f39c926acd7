/* The beginning of a context, and its end, which takes its blocks and resources along. */
#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/faults.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/inside/violations.h"
#include "core/checks/leaks/leaks.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "core/strict/quarantine.h"
#include "core/strict/recycling.h"
#include "core/strict/sweeps.h"

void context_created(uintptr_t context)
{
    tracking_note_use();
    SCOPED_LOCK;
    context_add(context);
}

void context_free_quarantined(struct call *call)
{
    quarantine_empty(call, true);
}

static void forget_pending_copies(uintptr_t context)
{
    SCOPED_LOCK;
    BLOCKS_FOR_EACH(block) {
        if (block->ownership.context == context && block_place(block).space == SPACE_PINNED)
            pending_copies_forget(block->range.start, block->range.size);
    }
}

/* The runtime may give the addresses to other threads before we hear of the end. */
void context_may_end(struct call *call, uintptr_t context)
{
    recycling_drop_context(call, context);
    quarantine_close_context(call, context);
    forget_pending_copies(context);
    pending_copies_await_readers_unlocked();
}

void context_survived(struct call *call, uintptr_t context)
{
    quarantine_reopen_context(call, context);
}

void context_ending(struct call *call, uintptr_t context)
{
    early_reads_end_all();
    sweep_all(call, context);
    context_may_end(call, context);
    SCOPED_LOCK;
    violations_collect();
}

static void retire_contents(const struct call *call, uintptr_t context)
{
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

void context_destroyed(struct call *call, uintptr_t context, bool is_reset)
{
    ASSERT_UNLOCKED();
    kernel_handles_expired();
    /* The last sweep may have met a fault, which only the context's blocks can explain. */
    if (call->fault)
        faults_explain(call, violations_explain_fault);
    if (context) {
        recycling_drop_context(call, context);
        quarantine_drop_context(call, context);
    }
    call->fault = NULL; /* it has ended with the context */
    host_pages_open();  /* the search for holders reads them */
    if (context && leaks_judge_context(call, context, is_reset))
        retire_contents(call, context);
}
