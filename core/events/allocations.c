/* Turns allocations into blocks, and lets strict mode shape the request. */
#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/host_access.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/out_of_memory.h"
#include "core/events/events.h"
#include "core/events/graphs.h"
#include "core/events/streams.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/model/totals.h"
#include "core/stacks/stacks.h"
#include "core/strict/policy.h"

/* Without any, an unload need not visit every block. */
static PER_PROCESS bool has_globals;

void allocation_begin(struct call *call, const struct allocation *allocation)
{
    enum { SMALLEST_TIMED = 1 << 20 };
    if (allocation->size >= SMALLEST_TIMED)
        call->began = clock_nanoseconds();
}

bool allocation_next_attempt(struct call *call, struct allocation *allocation, enum outcome last,
                             size_t *size)
{
    allocation->attempts++;
    if (allocation->attempts == 1) {
        if (size)
            *size = strict_plan(call, allocation);
        return !allocation->guard && !allocation->is_recycled;
    }
    if (allocation->attempts > 2 || last != OUTCOME_NO_MEMORY || !strict_applies(call))
        return false;
    /* Strict mode may hold the memory that is missing. */
    strict_give_way(call, allocation, wait_now(call, WAIT_FOR_DEVICE));
    if (size)
        *size = allocation->size;
    return true;
}

size_t allocation_spare_rows(const struct call *call)
{
    return strict_spare_rows(call);
}

/* A runtime looks a global up again for every copy to it, and an import may be opened twice. */
static bool note_repeat(const struct allocation *allocation)
{
    if (allocation->kind != BLOCK_GLOBAL && allocation->kind != BLOCK_IMPORTED)
        return false;
    SCOPED_LOCK;
    struct block *block = blocks_live_at(allocation->address);
    bool is_repeat = block && block_kind(block) == allocation->kind &&
                     block->range.start == allocation->address &&
                     block->range.size == allocation->size;
    if (is_repeat && allocation->kind == BLOCK_IMPORTED)
        block->reopenings++;
    return is_repeat;
}

/* The pool or the exporter chooses where such memory lies, so the call does not say. */
static void ask_for_place(const struct call *call, struct allocation *allocation)
{
    struct location location = {0};
    if ((allocation->kind == BLOCK_POOLED || allocation->kind == BLOCK_IMPORTED) &&
        call->backend->queries.locate(call, allocation->address, &location) == RUNTIME_OWNS_IT)
        allocation->place = location.place;
}

static void add_block(struct call *call, const struct allocation *allocation, uint64_t nanoseconds)
{
    SCOPED_LOCK;
    struct resource *backing = NULL;
    if (allocation->kind == BLOCK_MAPPED)
        backing = resources_find((struct handle){.value = allocation->owner});
    struct place place = backing ? backing->site->key.place : allocation->place;
    struct site *site = sites_obtain(call, allocation->kind, place);
    struct block *block = site ? blocks_add(site, allocation->address, allocation->size) : NULL;
    if (!block)
        return;
    block->ownership.context = allocation->context;
    block->label = site->last_label = intern_label(allocation->label);
    site->nanoseconds += nanoseconds;
    block->stream = call->stream;
    block->exported = allocation->is_shared;
    if (allocation->kind == BLOCK_POOLED && call->stream) {
        order_enqueue(call);
        block->born = call->moment;
    }
    if (backing) {
        block->backing = backing;
        backing->mappings++;
    } else if (allocation->kind == BLOCK_GLOBAL) {
        block->module = allocation->owner;
        has_globals = true;
        if (place.space == SPACE_MANAGED) /* the host writes it unseen */
            initialisation_distrust_variables();
    } else if (allocation->kind == BLOCK_VARIABLE) {
        block->original = allocation->owner;
    }
    if (site->usage)
        totals.allocations++;
}

void allocation_made(struct call *call, struct allocation *allocation, enum outcome outcome)
{
    ASSERT_UNLOCKED();
    if (outcome == OUTCOME_NO_MEMORY)
        out_of_memory_report(call, allocation->place, allocation->size);
    if (capture_takes_step(call, outcome))
        capture_add_step(call, (struct step){STEP_ALLOCATE, .allocation = *allocation});
    if (outcome != OUTCOME_DONE || call->captured || !allocation->size || note_repeat(allocation))
        return;
    uint64_t nanoseconds = call->began ? clock_nanoseconds() - call->began : 0;
    ask_for_place(call, allocation);
    strict_apply_padding(call, allocation);
    host_access_protect(call, allocation);
    stack_of(call);
    tracking_note_use();
    add_block(call, allocation, nanoseconds);
}

void module_unloaded(uintptr_t module)
{
    kernel_handles_expired();
    SCOPED_LOCK;
    if (!has_globals)
        return;
    BLOCKS_FOR_EACH(block) {
        if (block_kind(block) == BLOCK_GLOBAL && block->module == module)
            blocks_forget(block);
    }
}
