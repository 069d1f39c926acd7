/* What strict mode puts around a block, or keeps of it after its free. Needs the lock. */
#pragma once

#include "core/base/ranges.h"
#include "core/host/address_space.h"
#include "core/interface/backend.h"
#include "core/interface/counters.h"

#include <stdatomic.h>

/* Requests with the same key come from one loop. It is hashed as bytes. */
struct loop_key {
    const struct stack *stack;
    size_t size;
    uintptr_t context, stream, pool;
};

struct padding {
    /* Set when the block is allocated. */
    struct range range;        /* all that the runtime gave us, with the guard pages */
    struct span user, zones;   /* the block, and the block with its red zones */
    struct device_span memory; /* the addresses that have memory behind them */
    const struct backend *backend;
    uintptr_t context; /* as in struct call */
    size_t cost;       /* against strict mode's budget */
    bool is_guarded, is_pooled;

    /* Of recycling.c. */
    struct loop_key loop;
    uint64_t clean_at; /* totals_of_writers() when it was last all poison */
    uint64_t scrubs_before_free;
    bool is_recycled; /* its red zones will be checked at its free, with no reading back */
    bool is_to_be_kept;
    bool is_kept; /* it is freed but has its memory still, which a scrub has poisoned */

    /* Set by the check of red zones. */
    bool is_spoiled;  /* a finding has already explained why its poison is overwritten */
    bool is_due;      /* its zones are to be checked soon */
    uint64_t checked; /* when they were last seen intact */

    /* Set by the quarantine. */
    bool is_freed, is_freed_in_stream;
    bool is_settling;  /* a thread is about to unmap or poison it */
    bool is_closed;    /* its context is ending, so other threads must leave it alone */
    bool is_settled;   /* no work uses it any more, and the zones were checked */
    moment_t freed_at; /* UINT64_MAX if only a wait for the device tells */
    struct padding *newer;
};

/* Whether any block was ever padded. It may be read without the lock. */
extern atomic_bool has_paddings;

/*
 * Counts the threads that read red zones through a copy of a padding. A thread adds itself under
 * the lock, as it takes the copy. To read memory that another thread has unmapped would fault the
 * GPU.
 */
extern atomic_int padding_readers;
/* Call this without the lock, once no new reader can take the padding whose memory is to go. */
void paddings_await_readers_unlocked(void);

/* The caller owns the padding's memory. */
void paddings_insert(struct padding *padding);
void paddings_remove(struct padding *padding);
/* Whether there are any now. */
bool paddings_exist(void);

/* These return NULL if there is none. */
struct padding *padding_at(uintptr_t address);
struct padding *padding_overlapping(uintptr_t start, size_t size);
/* The first that starts at or after the address. */
struct padding *padding_from(uintptr_t address);
/* Sets is_spoiled, if a padding is there. */
void padding_spoil(uintptr_t address);

static inline struct device_span padding_slice(const struct padding *padding, uintptr_t start,
                                               uintptr_t end)
{
    struct device_span slice = padding->memory;
    slice.start = start;
    slice.size = end - start;
    return slice;
}
