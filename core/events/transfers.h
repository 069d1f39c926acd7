/* What a copy that has been accepted means for its two blocks. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/operations.h"

void transfers_note(struct call *call, const struct copy *copy, struct copied_bytes to,
                    struct copied_bytes from);
