/* Knows which device memory nothing can have written: uninitialized-read. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/launch_targets.h"

/* Any block that exists now may have been written. */
void initialisation_lose_track(void);
/* A module's variable may hold an address, so any kernel may write any block. */
void initialisation_distrust_variables(void);
void initialisation_note_launch(const struct launch_targets *targets, int device);
void initialisation_note_memset(struct block *target, size_t offset, size_t size);
/* The source is NULL if no block covers it. */
void initialisation_note_copy(struct block *target, size_t offset, size_t size,
                              const struct block *source);
/* Whether some of the block's bytes may stem from the host, and so may be addresses. */
bool initialisation_is_host_supplied(const struct block *block);
/* Says whether it found the range unwritten. */
bool initialisation_check_read(const struct call *call, const struct block *block, size_t offset,
                               size_t size);
/* The bytes are what a finished download brought from this offset of the block. */
void initialisation_check_poison(const struct work *copy, const struct block *block, size_t offset,
                                 const void *bytes, size_t size);
