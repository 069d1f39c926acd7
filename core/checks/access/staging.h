/* Addresses that reach a kernel through an upload: functors and tables. Needs the lock. */
#pragma once

#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/pointer_scan.h"

/* A write to part of a block. The source is host memory that holds the same bytes, or 0. */
void staging_note_write(struct block *block, size_t offset, size_t size, uintptr_t source);
/* Adds to a launch's own words those that it can find in such uploads. */
void staging_add_candidates(struct pointer_candidates *words, const struct kernel *kernel);
