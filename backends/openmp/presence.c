/* One index for all devices, whose keys do not overlap. */
#include "backends/openmp/presence.h"

#include "core/base/compiler.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"

#include <pthread.h>
#include <stdlib.h>

static PER_PROCESS pthread_mutex_t mutex;
static PER_PROCESS struct ranges mappings;
static struct ranges declared;
static PER_PROCESS _Atomic uint64_t unplaced;

void presence_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void presence_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

struct presence *presence_find(uintptr_t key, size_t size)
{
    struct range *range = ranges_containing(&mappings, key);
    return (struct presence *)(range ? range : ranges_overlapping(&mappings, key, size));
}

struct presence *presence_add(uintptr_t key, size_t size, uintptr_t address)
{
    struct presence *mapping = malloc(sizeof *mapping);
    if (!mapping) {
        tracking_fail(OUT_OF_OWN_MEMORY);
        return NULL;
    }
    *mapping = (struct presence){{key, size}, address ? address : key};
    unplaced += !address;
    ranges_insert(&mappings, &mapping->range);
    return mapping;
}

void presence_drop(struct presence *mapping)
{
    unplaced -= mapping->address == mapping->range.start;
    ranges_remove(&mappings, &mapping->range);
    free(mapping);
}

bool presence_knows_all_addresses(void)
{
    return !unplaced;
}

bool presence_is_declared(uintptr_t host)
{
    return ranges_containing(&declared, host);
}

void presence_declare(uintptr_t host, size_t size)
{
    presence_lock();
    struct range *range = ranges_overlapping(&declared, host, size) ? NULL : malloc(sizeof *range);
    if (range) {
        *range = (struct range){host, size};
        ranges_insert(&declared, range);
    }
    presence_unlock();
}

void presence_associate(uintptr_t host, size_t size, int device, uintptr_t address)
{
    presence_lock();
    uintptr_t key = presence_key(host, device);
    struct presence *mapping =
        size && !ranges_overlapping(&mappings, key, size) ? presence_add(key, size, address) : NULL;
    if (mapping)
        mapping->references = mapping->is_associated = true;
    presence_unlock();
}

void presence_disassociate(uintptr_t host, int device)
{
    presence_lock();
    struct presence *mapping =
        (struct presence *)ranges_containing(&mappings, presence_key(host, device));
    if (mapping && mapping->is_associated)
        presence_drop(mapping);
    presence_unlock();
}
