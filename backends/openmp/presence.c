/* One index for all devices, whose keys do not overlap. */
#include "backends/openmp/presence.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static PER_PROCESS pthread_mutex_t mutex;
static PER_PROCESS struct ranges mappings, pointers, copies;
static PER_PROCESS _Atomic uint64_t unplaced; /* mappings whose device address is unknown */
static PER_PROCESS atomic_bool is_in_doubt;

bool presence_lock(void)
{
    ASSERT_UNLOCKED();
    pthread_mutex_lock(&mutex);
    return true;
}

void presence_unlock(const bool *unused)
{
    (void)unused;
    pthread_mutex_unlock(&mutex);
}

struct presence *presence_find_locked(uintptr_t key, size_t size)
{
    struct range *range = ranges_containing(&mappings, key);
    return (struct presence *)(range ? range : ranges_overlapping(&mappings, key, size));
}

struct presence *presence_find_extended_locked(uintptr_t key)
{
    struct presence *above = (struct presence *)ranges_ceiling(&mappings, key);
    if (above && above->base && above->base <= key)
        return above;
    struct presence *below = (struct presence *)ranges_floor(&mappings, key);
    return below && below->base >= key ? below : NULL; /* a section with negative indices */
}

void presence_index_copy_locked(struct presence *mapping)
{
    if (ranges_overlapping(&copies, mapping->address, mapping->range.size))
        return; /* another thread's mapping had this memory, and is about to be dropped */
    mapping->copy = (struct range){mapping->address, mapping->range.size};
    ranges_insert(&copies, &mapping->copy);
}

static void unindex_copy(struct presence *mapping)
{
    if (mapping->copy.size)
        ranges_remove(&copies, &mapping->copy);
    mapping->copy.size = 0;
}

uintptr_t presence_host_address_locked(uintptr_t device_address)
{
    const struct range *copy = ranges_containing(&copies, device_address);
    if (!copy)
        return 0;
    const struct presence *mapping =
        (const struct presence *)((const char *)copy - offsetof(struct presence, copy));
    return presence_host_span(mapping).start + (device_address - copy->start);
}

struct presence *presence_first_locked(void)
{
    return (struct presence *)ranges_ceiling(&mappings, 0);
}

struct presence *presence_add_locked(uintptr_t key, size_t size, uintptr_t address)
{
    struct presence *mapping = malloc(sizeof *mapping);
    if (!mapping) {
        tracking_fail(OUT_OF_OWN_MEMORY);
        return NULL;
    }
    *mapping = (struct presence){.range = {key, size}, .address = address ? address : key};
    unplaced += !address;
    ranges_insert(&mappings, &mapping->range);
    return mapping;
}

void presence_lose_block_locked(struct presence *mapping)
{
    unindex_copy(mapping);
    unplaced += mapping->address != mapping->range.start;
    mapping->address = mapping->range.start;
    mapping->has_lost_block = true;
}

static void detach(struct presence *mapping)
{
    if (mapping->pointer.size)
        ranges_remove(&pointers, &mapping->pointer);
    mapping->pointer.size = 0;
}

void presence_drop_locked(struct presence *mapping)
{
    detach(mapping);
    unindex_copy(mapping);
    unplaced -= mapping->address == mapping->range.start;
    ranges_remove(&mappings, &mapping->range);
    free(mapping);
}

void presence_doubt_addresses(void)
{
    if (!atomic_exchange(&is_in_doubt, true))
        tracking_notice("threads may have mapped the same memory at once, so not every use of "
                        "freed OpenMP memory is reported");
}

bool presence_knows_all_addresses(void)
{
    return !unplaced && !is_in_doubt;
}

static struct presence *owner_of(struct range *pointer)
{
    return (struct presence *)((char *)pointer - offsetof(struct presence, pointer));
}

void presence_attach_locked(uintptr_t pointer, uintptr_t target)
{
    struct range *earlier = ranges_overlapping(&pointers, pointer, 1);
    struct presence *mapping = (struct presence *)ranges_containing(&mappings, target);
    if (earlier)
        detach(owner_of(earlier));
    if (!mapping)
        return;
    detach(mapping);
    mapping->pointer = (struct range){pointer, 1};
    ranges_insert(&pointers, &mapping->pointer);
}

const struct presence *presence_next_attached_locked(uintptr_t key, uintptr_t end)
{
    struct range *pointer = ranges_ceiling(&pointers, key);
    return pointer && pointer->start < end ? owner_of(pointer) : NULL;
}

void presence_associate(uintptr_t host, size_t size, int device, uintptr_t address)
{
    SCOPED_PRESENCE_LOCK;
    uintptr_t key = presence_key(host, device);
    struct presence *mapping = size && !ranges_overlapping(&mappings, key, size)
                                   ? presence_add_locked(key, size, address)
                                   : NULL;
    if (mapping)
        mapping->references = mapping->is_associated = true;
}

void presence_disassociate(uintptr_t host, int device)
{
    SCOPED_PRESENCE_LOCK;
    struct presence *mapping =
        (struct presence *)ranges_containing(&mappings, presence_key(host, device));
    if (mapping && mapping->is_associated)
        presence_drop_locked(mapping);
}
