/* The core's own memory: it leaves the program's heap alone, and works in a signal handler. */
#pragma once

#include <stddef.h>

/* Zeroed memory, or NULL after engine_fail. Both need the engine's lock. */
void *arena_allocate(size_t size);
void arena_free(void *memory, size_t size);
