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
/* The description is NULL unless the kernel runs with checks. */
void initialisation_note_launch(const struct launch_targets *targets,
                                const struct checked_kernel *checked, int device);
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

/* Where the program's own data may happen to look like poison, since we did not see it written. */
struct unseen_writes {
    uintptr_t start, end;
    /*
     * Nothing points to a write outside that range, but there may be one. So a single word of
     * poison proves nothing there, and two in a row do.
     */
    bool may_be_anywhere;
};
/* The block may be NULL. */
struct unseen_writes initialisation_unseen_writes(const struct block *block);
