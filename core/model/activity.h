/* What has used a block, and what it is known to hold. Needs the lock. */
#pragma once

#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/pointer_scan.h"

/* Copies that could have been left out. */
struct wasted {
    struct work work;
    uint64_t count, bytes;
    bool is_pinned;
};

enum { RECENT_LAUNCHES = 4 };

/* What each launch reads lies together, up to the upload's count. */
struct activity {
    struct work launches[RECENT_LAUNCHES];    /* one for each site and stream, the newest first */
    bool was_whole_argument[RECENT_LAUNCHES]; /* as an argument, not inside one */
    bool is_host_supplied;                    /* it may hold addresses that we have not seen */
    bool was_used, holds_addresses;
    uint64_t launch_count;
    size_t written_start, written_end;
    struct wasted upload; /* that nothing has used yet, if it has a count; see unused.h */
    size_t upload_offset;
    uint64_t launches_at_upload;
    struct work filling; /* the last copy that wrote all of it */
    struct work copy;    /* the last one, in either direction */
    uint64_t written_at; /* the moment of the last copy into it */
    uint64_t writes;
    struct pointer_candidates contents; /* the addresses that we have seen uploaded */
};

void activity_begin(struct block *block);

/* NULL when memory ran out. */
static inline struct activity *activity_of(struct block *block)
{
    if (!block->activity)
        activity_begin(block);
    return block->activity;
}
void activity_free(struct activity *activity);
/* Says whether the launch's site is new to the block. */
bool activity_note_launch(struct activity *activity, const struct work *launch,
                          bool was_whole_argument);
