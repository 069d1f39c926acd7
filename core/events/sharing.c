/* Memory that other processes, other devices or unseen writers can reach. */
#include "core/base/lock.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/strict/policy.h"

void memory_exported(uintptr_t address)
{
    strict_warn_of_export(address);
    memory_written_unseen(address);
}

void memory_written_unseen(uintptr_t address)
{
    SCOPED_LOCK;
    struct block *block = blocks_live_at(address);
    if (block)
        block->exported = true;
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

void device_set_peer(struct call *call, int peer, bool accessible)
{
    core_lock();
    bool is_known = device_note_peer(call->device, peer, accessible);
    core_unlock();
    if (is_known && accessible)
        strict_grant_peer(call, peer);
}
