/* Memory that other processes, other devices or unseen writers can reach. */
#include "core/base/lock.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/suballocations.h"
#include "core/strict/guard_pages.h"
#include "core/strict/policy.h"

void memory_exported(uintptr_t address)
{
    guard_pages_warn_of_export(address);
    memory_written_unseen(address);
}

void memory_written_unseen(uintptr_t address)
{
    SCOPED_LOCK;
    struct block *block = blocks_live_at(address);
    if (block)
        block->exported = true;
    for (struct block *each = block && block->is_carved ? suballocations_after(NULL) : NULL; each;
         each = suballocations_after(each))
        each->exported |= each->range.start - block->range.start < block->range.size;
    if (!address) {
        initialisation_lose_track();
        unused_lose_track();
    }
}

void managed_variable_registered(void)
{
    SCOPED_LOCK;
    initialisation_distrust_variables();
}

void shared_pool_created(void)
{
    strict_note_shared_pool();
}

/* False for devices past the model's limit. */
static bool note_peer(int device, int peer, bool accessible)
{
    SCOPED_LOCK;
    return device_note_peer(device, peer, accessible);
}

void device_set_peer(struct call *call, int peer, bool accessible)
{
    if (note_peer(call->device, peer, accessible) && accessible)
        guard_pages_grant_peer(call, peer);
}
