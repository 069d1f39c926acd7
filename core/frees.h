/* Events that release blocks, and the checks on them. Call them without the engine's lock. */
#pragma once

#include "core/sites.h"

#define ACCEPTS(make) (1U << (make))

struct release {
    uintptr_t address;
    unsigned accepts;  /* the makes of block that this call is meant for */
    uint64_t serial;   /* set by release_begin */
    bool names_device; /* the call's device must be the block's */
};

/* Before the runtime sees the call, which a bad free may not survive. */
void release_begin(struct call *call, struct release *release);
void release_end(struct call *call, const struct release *release, enum outcome outcome);
/* After an unmap, which may span several mappings. */
void release_mappings(struct call *call, uintptr_t address, size_t size, uint64_t made_before,
                      enum outcome outcome);
/* The value for made_before: take it before the runtime sees the unmap. */
uint64_t release_horizon(void);
