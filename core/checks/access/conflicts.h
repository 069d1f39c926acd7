/* Finds unordered uses of the same bytes or of reused pool memory: stream-race. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/candidates.h"

/* These two also remember the work, for the checks of later work. */
void conflicts_check_launch(const struct call *call, const struct work *work,
                            const struct launch *launch, const struct pointer_candidates *words);
void conflicts_check_copy(const struct call *call, const struct copy *copy, struct copied_bytes to,
                          struct copied_bytes from);
/* Whether any other stream may still be using the allocation, or its predecessor. */
bool conflicts_is_pending_elsewhere(const struct block *block, uintptr_t stream);
/* A reuse_visitor, whose data is the successor's record. */
void conflicts_note_reuse(const struct block *freed, const struct block *successor, void *record);
