/* Events that release blocks, and the checks on them. Call them without the engine's lock. */
#pragma once

#include "core/blocks.h"

#define ACCEPTS(make) (1U << (make))

struct release {
    uintptr_t address;
    unsigned accepts;  /* the makes of block that this call is meant for */
    uint64_t serial;   /* set by release_begin */
    bool names_device; /* the call's device must be the block's */

    /* Set by release_begin, for a plain free of stream-ordered memory that waits for nothing. */
    bool skips_wait;
    uint64_t born;

    /* Set by release_begin, in strict mode. */
    uintptr_t for_runtime; /* the address to forward */
    bool is_taken_over;    /* the call is not to be forwarded */
    bool is_refused;       /* and is to fail */
    bool device_is_idle;
};

/* Before the runtime sees the call, which a bad free may not survive. */
void release_begin(struct call *call, struct release *release);
void release_end(struct call *call, const struct release *release, enum outcome outcome);
/* Says whether libc's free was given pinned or managed memory, which it must then leave alone. */
bool release_by_libc(struct call *call, uintptr_t address);

/* After an unmap, which may span several mappings. */
void release_mappings(struct call *call, uintptr_t address, size_t size, uint64_t made_before,
                      enum outcome outcome);
/* The value for made_before: take it before the runtime sees the unmap. */
uint64_t release_horizon(void);

/* The checks alone, which need the lock. The first says whether the free is in order. */
bool release_check_live(const struct call *call, const struct release *release,
                        struct block *block);
void release_check_not_live(const struct call *call, uintptr_t address, const struct block *freed);
