/* Adds what the hardware allows to the table of spaces. */
#include "core/model/devices.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"

#include <stdatomic.h>

PER_PROCESS atomic_bool device_faulted;
static PER_PROCESS struct device {
    const struct backend *described_by;
    struct device_traits traits;
    uint64_t peers; /* a bit for each device whose memory it may access */
} devices[MOST_GPUS];
static PER_PROCESS uint64_t peers_version;

const struct device_traits *device_noted_traits(const struct backend *backend, int device)
{
    ASSERT_LOCKED();
    return devices[device].described_by == backend ? &devices[device].traits : NULL;
}

void device_note_traits(const struct backend *backend, int device, struct device_traits traits)
{
    ASSERT_LOCKED();
    devices[device].described_by = backend;
    devices[device].traits = traits;
}

bool device_has_peer(int device, int peer)
{
    ASSERT_LOCKED();
    return !device_is_tracked(device) || !device_is_tracked(peer) ||
           devices[device].peers >> peer & 1;
}

bool device_reads_pageable(int device)
{
    ASSERT_LOCKED();
    return space_allows(SPACE_DEVICE, MAY_ACCESS, SPACE_HOST) ||
           (device_is_tracked(device) && devices[device].traits.reads_pageable &&
            options.rules == RULES_HARDWARE);
}

bool device_reaches(const struct backend *backend, int device, const struct block *block)
{
    ASSERT_LOCKED();
    struct place place = block_place(block);
    /*
     * Only plain device memory follows peer access: pools, mappings and imports have access rights
     * of their own. Another back end's number for a device cannot be compared with this one's.
     */
    if (place.space != SPACE_DEVICE || block_kind(block) != BLOCK_DEVICE ||
        block->site->backend != backend)
        return space_allows(SPACE_DEVICE, MAY_ACCESS, place.space);
    return place.device == device || device_has_peer(device, place.device);
}

bool device_note_peer(int device, int peer, bool accessible)
{
    ASSERT_LOCKED();
    if (!device_is_tracked(device) || !device_is_tracked(peer))
        return false;
    peers_version++;
    devices[device].peers &= ~(1UL << peer);
    devices[device].peers |= (uint64_t)accessible << peer;
    return true;
}

uint64_t device_peers_version(void)
{
    return peers_version;
}
