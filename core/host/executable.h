/* Reads the program's own file. Call this without the lock. */
#pragma once

#include <stdbool.h>

/*
 * Whether it imports a function whose name ends like this, or calls one that was linked into it.
 * Stripping hides the second.
 */
bool executable_calls(const char *name_ending);
