/*
 * A runtime allocates a mapped variable where no hook sees it, and GCC's packs several into one
 * block. So strict mode allocates the variable first, and gives the runtime that memory with
 * omp_target_associate_ptr. The runtime then finds the variable present, translates and attaches
 * pointers to it as usual, and never counts its references. Those counts, the first upload and the
 * last download are ours (constructs.c).
 */
#include "backends/openmp/padded_mappings.h"

#include "backends/openmp/runtime.h"
#include "core/events/events.h"

static bool is_within_reach(const struct item *other, const struct item *item)
{
    uintptr_t first = item->base && item->base < item->host ? item->base : item->host;
    if (!item_has_storage(other))
        return other->flags & MAP_POINTER && other->host >= first && other->host < item->host;
    return other->host < item->host + item->size && item->host < other->host + other->size;
}

bool padded_mapping_suits(const struct construct *construct, const struct item *item)
{
    enum { MOST_ITEMS = 1024 }; /* each item is compared with all the others */
    /* An association has no extended range, which later constructs may rely on. */
    bool needs_base = construct->has_extended_ranges && item->base != item->host;
    if (construct->deferred || construct->count > MOST_ITEMS || openmp_shares_memory ||
        item->flags & MAP_SPECIAL || (needs_base && construct->kind != CONSTRUCT_REGION))
        return false;
    ITEMS_FOR_EACH(other, construct) {
        if (other != item && is_within_reach(other, item))
            return false;
    }
    /* Another thread may have mapped it since the construct first asked. */
    return !openmp_is_present(item->host, construct->device);
}

bool padded_mapping_make(struct call *call, const struct item *item, struct allocation *allocation)
{
    size_t size = item->size;
    enum outcome outcome = OUTCOME_DONE;
    while (allocation_next_attempt(call, allocation, outcome, &size) && allocation->total) {
        allocation->address = openmp_allocate(size, call->device);
        outcome = allocation->address ? OUTCOME_DONE : OUTCOME_NO_MEMORY;
    }
    if (!allocation->address)
        return false;
    if (openmp_associate(item->host, allocation->address + allocation->front, item->size,
                         call->device))
        return true;
    openmp_free(allocation->address, call->device);
    return false;
}
