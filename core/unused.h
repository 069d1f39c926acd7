/* Finds what no kernel was given: unused-copy and unused-allocation. Needs the engine's lock. */
#pragma once

#include "core/activity.h"
#include "core/given.h"

/* Any block that exists now may be used without our seeing it. */
void unused_lose_track(void);
/* From now on any kernel may read any block, through a texture. */
void unused_note_texture(void);
void unused_note_launch(const struct given *given);
/* The target is NULL for a download. */
void unused_note_read(struct block *source, struct block *target);
/* The upload has no count for a write of another kind. `bytes` are its source, if that is readable.
 */
void unused_note_write(struct block *block, size_t offset, struct wasted upload, const void *bytes);
/* The block is freed, or the process ends. */
void unused_check_end(const struct block *block);
