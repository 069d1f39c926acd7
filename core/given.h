/* Finds the live blocks that a launch's words point into. Needs the engine's lock. */
#pragma once

#include "core/blocks.h"
#include "core/words.h"

/* Sets a block or NULL for each word, and drops the members that say nothing new of their block. */
void given_find(struct words *words, struct block **given);
