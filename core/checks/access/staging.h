/* Addresses that reach a kernel through an upload: functors and tables. Needs the lock. */
#pragma once

#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"

/* A write to part of a block. The source is host memory that holds the same bytes, or 0. */
void staging_note_write(struct block *block, size_t offset, size_t size, uintptr_t source);
/* Adds to a launch's own candidates those that its kernel can find in such uploads. */
void staging_add_candidates(struct pointer_candidates *candidates, const struct kernel *kernel);
