/* Blocks that strict mode maps itself, between unmapped pages. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Whether the options, the kind of block and the program allow them. */
bool guard_pages_suit(const struct call *call, const struct allocation *allocation);
/* Maps whole granules with an unmapped one on either side. Returns their start, or 0. */
uintptr_t guard_pages_map(struct call *call, const struct allocation *allocation, size_t bytes,
                          size_t granule);
/* The call's device may now reach the peer's guarded blocks. */
void guard_pages_grant_peer(struct call *call, int peer);
/*
 * A round of guard_pages_grant_peer misses a block that another thread is making. So count the
 * rounds that have ended before the block is begun. Once its padding is listed, catching up grants
 * again if any further round has begun.
 */
unsigned guard_pages_rounds_of_grants(void);
void guard_pages_catch_up(struct call *call, struct device_span memory, unsigned rounds);
/* Whether the address lies in a live block that has guard pages. */
bool guard_pages_surround(uintptr_t address);
/* The program is about to export this memory, which fails if it has guard pages. */
void guard_pages_warn_of_export(uintptr_t address);
