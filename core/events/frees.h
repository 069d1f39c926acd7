/* Events that release blocks, and the checks on them. Call them without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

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
