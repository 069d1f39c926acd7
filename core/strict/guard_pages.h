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
/* Whether the address lies in a live block that has guard pages. */
bool guard_pages_surround(uintptr_t address);
/* The program is about to export this memory, which fails if it has guard pages. */
void guard_pages_warn_of_export(uintptr_t address);
