/* Our copy of the runtime's table of mappings. A name with _locked needs SCOPED_PRESENCE_LOCK. */
#pragma once

#include "core/base/ranges.h"
#include "core/host/address_space.h"
#include "core/interface/synthetic_addresses.h"

#include <stdbool.h>

struct presence {
    struct range range;   /* of keys; see presence_key */
    uintptr_t address;    /* on the device; the key stands in where that is unknown */
    uintptr_t base;       /* the key of the array that it is a section of, or 0 */
    struct range pointer; /* the key of a pointer that is attached to it; else empty */
    struct range copy;    /* its bytes on the device, if they are indexed; else empty */
    const char *label;
    uint64_t block_serial; /* of the core's block for it, or 0 */
    uint64_t references;
    uint64_t created_by, counted_by; /* serials of constructs: the first, and the last to count */
    bool is_associated;              /* by the program */
    bool is_padded;                  /* see padded_mappings.c */
    bool has_lost_block;             /* see presence_lose_block_locked */
    bool may_lag;                    /* a deferred construct has touched it */
};

/* Stands for a host address on one device. No real memory lies at a key. */
static inline uintptr_t presence_key(uintptr_t host, int device)
{
    return SYNTHETIC_ADDRESS_BIT | (uintptr_t)device << 56 | host;
}

static inline struct span presence_host_span(const struct presence *mapping)
{
    uintptr_t host = mapping->range.start & (((uintptr_t)1 << 56) - 1);
    return (struct span){host, host + mapping->range.size};
}

/*
 * Holds the table's lock until the end of the enclosing block. It is taken before the core's lock,
 * and held over events, so that no thread meets a mapping for which the core has no block yet.
 */
#define SCOPED_PRESENCE_LOCK \
    __attribute__((cleanup(presence_unlock), unused)) bool presence_locked_ = presence_lock()
bool presence_lock(void);
void presence_unlock(const bool *unused);

/* The mapping that holds the key, or else one that the range overlaps. */
struct presence *presence_find_locked(uintptr_t key, size_t size);
/*
 * The mapping whose extended address range holds the key. That range reaches from a section to its
 * array's base, so that `a` is translated after map(a[1:n]).
 */
struct presence *presence_find_extended_locked(uintptr_t key);
/* Indexes a mapping by its address on the device, so that a device pointer leads back to it. */
void presence_index_copy_locked(struct presence *mapping);
/* The host address that an address in an indexed mapping stands for, or 0. */
uintptr_t presence_host_address_locked(uintptr_t device_address);
/* NULL if the table is empty. */
struct presence *presence_first_locked(void);
struct presence *presence_add_locked(uintptr_t key, size_t size, uintptr_t address);
/* Its memory has gone to another block, so the key stands in for its address from now on. */
void presence_lose_block_locked(struct presence *mapping);
void presence_drop_locked(struct presence *mapping);
/* Notes that the pointer leads to the mapping that holds the target, if any. Both are keys. */
void presence_attach_locked(uintptr_t pointer, uintptr_t target);
/* The mapping that the first attached pointer between the two keys leads to, or NULL. */
const struct presence *presence_next_attached_locked(uintptr_t key, uintptr_t end);

void presence_associate(uintptr_t host, size_t size, int device, uintptr_t address);
void presence_disassociate(uintptr_t host, int device);
/* Threads have mapped the same memory at once, so the table may miss where it lies from now on. */
void presence_doubt_addresses(void);
/* False after that, and while something is mapped whose address the runtime has not told. */
bool presence_knows_all_addresses(void);
