/* Finds the live blocks that a launch or a copy is given. Needs the lock. */
#pragma once

#include "core/model/blocks.h"
#include "core/model/pointer_scan.h"

/* The words that checks look at: arguments, those in a live block, and in strict mode all. */
struct launch_targets {
    uint32_t count;
    bool is_partial;                  /* as the words were */
    bool has_others, has_others_near; /* of the rest; near is what is_near_blocks says */
    struct launch_target {
        struct pointer_candidate word;
        struct block *block; /* or NULL */
    } items[MOST_POINTER_CANDIDATES];
};

static inline bool is_near_blocks(uintptr_t value)
{
    return value + LARGEST_SHIFT - blocks_lowest_address() <=
           blocks_highest_address() - blocks_lowest_address() + 2 * LARGEST_SHIFT;
}

/* Leaves out the words that say nothing new of their block. */
void launch_targets_find(struct launch_targets *targets, const struct pointer_candidates *words);
/* As blocks_live_at, and faster for addresses that keep coming. */
struct block *cached_block_at(uintptr_t address);
