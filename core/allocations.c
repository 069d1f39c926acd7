/* Turns allocations into records, and failed ones into out-of-memory findings. */
#include "core/allocations.h"

#include "core/clock.h"
#include "core/engine.h"
#include "core/findings.h"
#include "core/graphs.h"
#include "core/host_access.h"
#include "core/initialisation.h"
#include "core/names.h"
#include "core/order.h"
#include "core/resources.h"
#include "core/strict.h"

static PER_PROCESS bool has_globals;

void allocation_failed(struct call *call, struct place place, size_t size)
{
    stack_of(call);
    struct finding finding = finding_in_call(call, FINDING_OUT_OF_MEMORY, "request", NULL);
    finding.key.severity = SEVERITY_WARNING; /* frameworks release their caches and try again */
    finding.bytes = size;
    engine_lock();
    const struct usage *usage = table_find(sites_usages(), &place, sizeof place);
    finding.details[0] = DETAIL_TEXT("space", space_name(place.space));
    finding.details[1] = DETAIL_NUMBER("held", usage ? usage->live : 0);
    if (place.device != NO_DEVICE)
        finding.details[2] = DETAIL_NUMBER("device", place.device);
    sites_largest(place, finding.holders);
    findings_add(&finding);
    engine_unlock();
}

static void add(struct call *call, const struct allocation *allocation, uint64_t took)
{
    struct resource *backing = NULL;
    if (allocation->make == BLOCK_MAPPED)
        backing = resources_find((struct handle){.value = allocation->owner});
    struct place place = backing ? backing->site->key.place : allocation->place;
    struct site *site = sites_obtain(call, allocation->make, place);
    struct block *block = site ? blocks_add(site, allocation->address, allocation->size) : NULL;
    if (!block)
        return;
    block->ownership.context = allocation->context;
    block->label = site->last_label = names_intern_label(allocation->label);
    site->nanoseconds += took;
    block->stream = call->stream;
    block->exported = allocation->is_shared;
    if (allocation->make == BLOCK_POOLED && call->stream) {
        order_enqueue(call);
        block->born = call->moment;
    }
    if (backing) {
        block->backing = backing;
        backing->mappings++;
    } else if (allocation->make == BLOCK_GLOBAL) {
        block->module = allocation->owner;
        has_globals = true;
        if (place.space == SPACE_MANAGED) /* the host writes it unseen */
            initialisation_distrust_variables();
    } else if (allocation->make == BLOCK_VARIABLE) {
        block->original = allocation->owner;
    }
    engine.totals.allocations += site->usage != NULL;
}

/* A runtime looks a global up again for every copy to it, and an import may be opened twice. */
static bool is_repeat(const struct allocation *allocation)
{
    if (allocation->make != BLOCK_GLOBAL && allocation->make != BLOCK_IMPORTED)
        return false;
    engine_lock();
    struct block *block = blocks_live_at(allocation->address);
    bool known = block && block_make(block) == allocation->make &&
                 block->range.start == allocation->address && block->range.size == allocation->size;
    if (known && allocation->make == BLOCK_IMPORTED)
        block->reopenings++;
    engine_unlock();
    return known;
}

void allocation_begin(struct call *call, const struct allocation *allocation)
{
    enum { SMALLEST_TIMED = 1 << 20 };
    if (allocation->size >= SMALLEST_TIMED)
        call->began = clock_nanoseconds();
}

void allocation_made(struct call *call, struct allocation *allocation, enum outcome outcome)
{
    if (outcome == OUTCOME_NO_MEMORY)
        allocation_failed(call, allocation->place, allocation->size);
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_ALLOCATE, .allocation = *allocation});
    if (outcome != OUTCOME_DONE || call->captured || !allocation->size || is_repeat(allocation))
        return;
    uint64_t took = call->began ? clock_nanoseconds() - call->began : 0;
    /* The pool or the exporter chooses the place. */
    struct location location = {0};
    if ((allocation->make == BLOCK_POOLED || allocation->make == BLOCK_IMPORTED) &&
        call->backend->locate(call, allocation->address, &location) == RUNTIME_OWNS_IT)
        allocation->place = location.place;
    strict_dress(call, allocation);
    host_access_protect(call, allocation);
    stack_of(call);
    engine_note_use();
    engine_lock();
    add(call, allocation, took);
    engine_unlock();
}

void allocations_drop_module(uintptr_t module)
{
    engine_lock();
    if (has_globals) {
        BLOCKS_FOR_EACH(block) {
            if (block_make(block) == BLOCK_GLOBAL && block->module == module)
                blocks_forget(block);
        }
    }
    engine_unlock();
}
