/* The memory that strict mode puts around a block, or keeps of it after its free. */
#pragma once

#include "core/base/ranges.h"
#include "core/host/address_space.h"
#include "core/interface/backend.h"

#include <stdatomic.h>

/* Whether any block was ever padded. It can be read without the lock. */
extern atomic_bool has_paddings;

struct padding {
    struct range range;        /* all that the runtime gave us, with the guard pages */
    struct span user, zones;   /* the block, and the block with its red zones */
    struct device_span memory; /* the part that has memory behind it */
    const struct backend *backend;
    uintptr_t context; /* as in struct call */
    size_t cost;
    bool is_guarded, is_pooled;
    bool is_spoiled;  /* a finding has explained why its bytes are off */
    bool is_due;      /* for a look at its zones */
    uint64_t checked; /* when they were last seen whole */

    /* Once freed. */
    bool is_freed, is_freed_in_stream;
    bool is_settled;   /* no work uses it any more, and the zones were checked */
    uint64_t freed_at; /* a moment; UINT64_MAX if only a wait for the device tells */
    struct padding *newer;
};

/* How many bytes from the first are poison, for memory that lay at this address. */
size_t poison_length(const void *bytes, size_t size, uintptr_t address);

/* Call these without the lock. */
/* Whether the runtime owns the address only because of strict mode. */
bool padding_hides(uintptr_t address);
/* The bounds that the program knows of the padded block at this address. False if there is none. */
bool padding_user_range(uintptr_t address, uintptr_t *start, size_t *size);
/* Where the runtime's allocation begins, if a padded block begins at this address. Else 0. */
uintptr_t padding_runtime_start(uintptr_t address);
/* Copies out the back end's next padding after the one given, which begins as all zero. */
bool padding_next(const struct backend *backend, struct padding *copy);

/* These need the lock. */
extern struct ranges paddings;
static inline struct padding *padding_at(uintptr_t address)
{
    return (struct padding *)ranges_containing(&paddings, address);
}
static inline struct padding *padding_from(uintptr_t address)
{
    return (struct padding *)ranges_ceiling(&paddings, address);
}
void padding_spoil(uintptr_t address);

static inline struct device_span padding_slice(const struct padding *padding, uintptr_t start,
                                               uintptr_t end)
{
    return (struct device_span){start, end - start, padding->memory.place, padding->memory.context};
}
