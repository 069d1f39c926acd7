/* Resolves a launch's pointer candidates to the allocations that they lie in. Needs the lock. */
#pragma once

#include "core/model/blocks.h"
#include "core/model/pointer_scan.h"

struct launch_target {
    struct pointer_candidate word;
    struct block *block; /* the owner, as in struct nesting; NULL if it lies in no live block */
    struct block *part;  /* as there, but a freed one only for a whole argument */
};

struct launch_targets {
    uint32_t count;
    bool is_partial;      /* the kernel may have received more than the candidates */
    bool has_others;      /* a candidate in no live block was left out */
    bool has_others_near; /* and is_near_blocks holds for it */
    struct launch_target items[MOST_POINTER_CANDIDATES];
};

/*
 * Takes every whole argument. Of other candidates it leaves out those that say nothing new of their
 * block, and those in no live block, unless there are paddings that they could point into.
 */
void launch_targets_find(struct launch_targets *targets,
                         const struct pointer_candidates *candidates);
/* Whether the value lies within LARGEST_SHIFT of the bounds of all blocks. */
bool is_near_blocks(uintptr_t value);
