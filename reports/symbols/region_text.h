/* What an OpenMP region does with a pointer, which only its source tells. */
#pragma once

#include <stdbool.h>

/*
 * Whether the statement under the pragma at that line names the pointer, and does no more than
 * compare it or assign to it. The name is empty where the compiler gave none. False without the
 * source.
 */
bool region_never_follows(const char *path, long line, const char *pointer);
