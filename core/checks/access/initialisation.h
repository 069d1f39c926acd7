/* Knows which device memory nothing can have written: uninitialized-read. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/launch_targets.h"

/* Call these without the lock. */
/* The memory at this address, or any memory if it is 0, may be written unseen from now on. */
void initialisation_note_export(uintptr_t address);
void initialisation_note_managed_variable(void);

/* These need the lock. */
/* Any block that exists now may have been written. */
void initialisation_lose_track(void);
/* A module's variable may hold an address, so any kernel may write any block. */
void initialisation_distrust_variables(void);
void initialisation_note_launch(const struct launch_targets *targets, int device);
void initialisation_note_write(struct block *block, size_t offset, size_t size, bool from_host);
/* Says whether it found the range unwritten. */
bool initialisation_check_read(const struct call *call, const struct block *block, size_t offset,
                               size_t size);
/* The bytes are what a finished download brought from this offset of the block. */
void initialisation_check_poison(const struct work *copy, const struct block *block, size_t offset,
                                 const void *bytes, size_t size);
