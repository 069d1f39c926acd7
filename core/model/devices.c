/* Adds what the hardware allows to the table of spaces. */
#include "core/model/devices.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"

#include <stdatomic.h>

PER_PROCESS atomic_bool device_faulted;
static PER_PROCESS struct device {
    const struct backend *asked;
    struct device_traits traits;
    uint64_t peers;
} devices[MOST_GPUS];

static bool is_known(int device)
{
    return device >= 0 && device < MOST_GPUS;
}

struct device_traits device_traits(struct call *call, int device)
{
    struct device_traits traits = {0};
    if (!is_known(device) || !call->backend->queries.describe_device)
        return traits;
    core_lock();
    bool asked = devices[device].asked == call->backend;
    traits = asked ? devices[device].traits : traits;
    core_unlock();
    if (asked)
        return traits;
    call->backend->queries.describe_device(call, device, &traits);
    core_lock();
    devices[device].asked = call->backend;
    devices[device].traits = traits;
    core_unlock();
    return traits;
}

bool device_has_peer(int device, int peer)
{
    return !is_known(device) || !is_known(peer) || devices[device].peers >> peer & 1;
}

bool device_reads_pageable(int device)
{
    return space_allows(SPACE_DEVICE, MAY_ACCESS, SPACE_HOST) ||
           (is_known(device) && devices[device].traits.reads_pageable &&
            options.rules == RULES_HARDWARE);
}

bool device_reaches(const struct backend *backend, int device, const struct block *block)
{
    struct place place = block_place(block);
    /* Pools, mappings and imports have rights of their own, and each API numbers devices its way.
     */
    if (place.space != SPACE_DEVICE || block_kind(block) != BLOCK_DEVICE ||
        block->site->backend != backend)
        return space_allows(SPACE_DEVICE, MAY_ACCESS, place.space);
    return place.device == device || device_has_peer(device, place.device);
}

bool device_note_peer(int device, int peer, bool accessible)
{
    if (!is_known(device) || !is_known(peer))
        return false;
    devices[device].peers &= ~(1UL << peer);
    devices[device].peers |= (uint64_t)accessible << peer;
    return true;
}
