/* What a copy that has been accepted means for its two blocks. Needs the engine's lock. */
#pragma once

#include "core/copies.h"

struct transfer_end {
    uintptr_t start;
    size_t size; /* from the first byte to the last */
};

void transfers_note(struct call *call, const struct copy *copy, struct transfer_end to,
                    struct transfer_end from);
