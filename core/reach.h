/* Finds the live blocks and resources whose addresses the program's globals still hold. */
#pragma once

#include <stdbool.h>

/*
 * Sets ownership.holder of each, or clears it. Needs the engine's lock and a fresh list of
 * modules. Returns false if the search could not be made.
 */
bool reach_mark_held(void);
