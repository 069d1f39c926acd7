/* What is mapped on each device. */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/synthetic_addresses.h"

#include <stdbool.h>

struct presence {
    struct range range; /* of keys */
    uintptr_t address;  /* on the device; the key stands in where that is unknown */
    uint64_t references;
    uint64_t born, counted; /* the constructs that made it, and that last changed the count */
    bool is_associated;
    bool may_lag; /* a deferred construct has touched it */
};

/* An address that no memory has, and that differs for each device. */
static inline uintptr_t presence_key(uintptr_t host, int device)
{
    return SYNTHETIC_ADDRESS_BIT | (uintptr_t)device << 56 | host;
}

/* Held over the core's events too, so that no thread meets a mapping that has no block yet. */
void presence_lock(void);
void presence_unlock(void);

/* These need the lock. The mapping that holds the key, or else one that the range overlaps. */
struct presence *presence_find(uintptr_t key, size_t size);
struct presence *presence_add(uintptr_t key, size_t size, uintptr_t address);
void presence_drop(struct presence *mapping);
bool presence_is_declared(uintptr_t host);

/* Call these without it. */
/* A declare target variable, which the runtime does not own up to before its first construct. */
void presence_declare(uintptr_t host, size_t size);
void presence_associate(uintptr_t host, size_t size, int device, uintptr_t address);
void presence_disassociate(uintptr_t host, int device);
/* False while something is mapped whose device address the runtime has not told. */
bool presence_knows_all_addresses(void);
