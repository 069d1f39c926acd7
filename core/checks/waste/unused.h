/* Finds what no kernel or copy has used: unused-copy and unused-allocation. Needs the lock. */
#pragma once

#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/launch_targets.h"

/* Any block that exists now may be used unseen. */
void unused_lose_track(void);
/* From now on any kernel may read any block, through a texture. */
void unused_note_texture(void);
/* The description is NULL unless the kernel runs with checks. */
void unused_note_launch(const struct launch_targets *targets, const struct checked_kernel *checked);
/* The target is NULL for a download. */
void unused_note_read(struct block *source, struct block *target);
/* A copy into the block comes from GPU memory that no block covers. */
void unused_note_unknown_source(struct block *target);
/* Notes any write. Only an upload has a count. `bytes` is its source, or NULL if unreadable. */
void unused_note_write(struct block *block, size_t offset, struct wasted upload, const void *bytes);
/* The block is freed, or the process ends. */
void unused_check_end(const struct block *block);
