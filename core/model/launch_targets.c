/* Looks each candidate up once, for all the checks of a launch. */
#include "core/model/launch_targets.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/innermost.h"
#include "core/model/paddings.h"
#include "core/model/pointer_scan.h"

bool is_near_blocks(uintptr_t value)
{
    ASSERT_LOCKED();
    uintptr_t lowest = blocks_lowest_address(), highest = blocks_highest_address();
    /* Distances from the lower limit, which stay right if that limit would be below zero. */
    return value - (lowest - LARGEST_SHIFT) <= highest - lowest + 2 * LARGEST_SHIFT;
}

HOT NOINLINE void launch_targets_find(struct launch_targets *targets,
                                      const struct pointer_candidates *candidates)
{
    ASSERT_LOCKED();
    static uint64_t searches;
    uint64_t search = ++searches;
    struct launch_target *next = targets->items;
    targets->is_partial = candidates->is_partial;
    targets->has_others = targets->has_others_near = false;
    for (const struct pointer_candidate *word = candidates->items, *end = word + candidates->count;
         word < end; word++) {
        struct nesting nesting = nesting_at(word->value);
        struct block *owner = nesting.owner, *part = nesting.part;
        bool is_argument = word->origin == ORIGIN_ARGUMENT;
        /* Structs are full of the addresses of tensors that are long gone. */
        if (part && part->freed && !is_argument)
            part = NULL;
        if (owner) {
            /* A pointer into the middle of a block already says all that another could. */
            if (!is_argument && !part && owner->last_search == search)
                continue;
            if (word->value != owner->range.start)
                owner->last_search = search;
            *next++ = (struct launch_target){*word, owner, part};
        } else if (is_argument || paddings_exist()) {
            *next++ = (struct launch_target){*word, NULL, part};
        } else {
            targets->has_others = true;
            if (is_near_blocks(word->value))
                targets->has_others_near = true;
        }
    }
    targets->count = next - targets->items;
}
