/* Turns allocations into records, and failed ones into out-of-memory findings. */
#include "core/events/allocations.h"

#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/checks/access/host_access.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/out_of_memory.h"
#include "core/events/events.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/model/totals.h"
#include "core/stacks/stacks.h"
#include "core/strict/policy.h"

static PER_PROCESS bool has_globals;

static void add(struct call *call, const struct allocation *allocation, uint64_t took)
{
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
    site->nanoseconds += took;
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
    totals.allocations += site->usage != NULL;
}

/* A runtime looks a global up again for every copy to it, and an import may be opened twice. */
static bool is_repeat(const struct allocation *allocation)
{
    if (allocation->kind != BLOCK_GLOBAL && allocation->kind != BLOCK_IMPORTED)
        return false;
    core_lock();
    struct block *block = blocks_live_at(allocation->address);
    bool known = block && block_kind(block) == allocation->kind &&
                 block->range.start == allocation->address && block->range.size == allocation->size;
    if (known && allocation->kind == BLOCK_IMPORTED)
        block->reopenings++;
    core_unlock();
    return known;
}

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
        return !allocation->guard;
    }
    if (allocation->attempts > 2 || !strict_gives_way(call, allocation, last))
        return false;
    if (size)
        *size = allocation->size;
    return true;
}

size_t allocation_spare_rows(const struct call *call)
{
    return strict_spare_rows(call);
}

void allocation_made(struct call *call, struct allocation *allocation, enum outcome outcome)
{
    if (outcome == OUTCOME_NO_MEMORY)
        out_of_memory_report(call, allocation->place, allocation->size);
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_ALLOCATE, .allocation = *allocation});
    if (outcome != OUTCOME_DONE || call->captured || !allocation->size || is_repeat(allocation))
        return;
    uint64_t took = call->began ? clock_nanoseconds() - call->began : 0;
    /* The pool or the exporter chooses the place. */
    struct location location = {0};
    if ((allocation->kind == BLOCK_POOLED || allocation->kind == BLOCK_IMPORTED) &&
        call->backend->queries.locate(call, allocation->address, &location) == RUNTIME_OWNS_IT)
        allocation->place = location.place;
    strict_apply_padding(call, allocation);
    host_access_protect(call, allocation);
    stack_of(call);
    tracking_note_use();
    core_lock();
    add(call, allocation, took);
    core_unlock();
}

void allocations_drop_module(uintptr_t module)
{
    core_lock();
    if (has_globals) {
        BLOCKS_FOR_EACH(block) {
            if (block_kind(block) == BLOCK_GLOBAL && block->module == module)
                blocks_forget(block);
        }
    }
    core_unlock();
}

void module_unloaded(uintptr_t module)
{
    allocations_drop_module(module);
    kernel_handles_expired();
}
