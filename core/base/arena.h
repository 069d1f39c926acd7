/*
 * The core's own memory: it leaves the program's heap alone, and works in a signal handler.
 * All of it needs the lock.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed memory, or NULL after tracking_fail. */
void *arena_allocate(size_t size);
void arena_free(void *memory, size_t size);
void arena_visit_mappings(void (*visit)(void *data, uintptr_t start, size_t size), void *data);
