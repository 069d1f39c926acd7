/* Finds the live blocks that a launch or a copy is given. Needs the engine's lock. */
#pragma once

#include "core/blocks.h"
#include "core/words.h"

/* The words that checks look at: arguments, those in a live block, and in strict mode all. */
struct given {
    uint32_t count;
    bool is_partial;                  /* as the words were */
    bool has_others, has_others_near; /* of the rest; near is what given_is_near says */
    struct gift {
        struct word word;
        struct block *block; /* or NULL */
    } items[MOST_WORDS];
};

static inline bool given_is_near(uintptr_t value)
{
    return value + LARGEST_SHIFT - blocks.lowest <=
           blocks.highest - blocks.lowest + 2 * LARGEST_SHIFT;
}

/* Leaves out the words that say nothing new of their block. */
void given_find(struct given *given, const struct words *words);
/* As blocks_live_at, and faster for addresses that keep coming. */
struct block *given_block_at(uintptr_t address);
