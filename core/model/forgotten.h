/* The device addresses whose freed blocks have left the history. Needs the lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_FORGOTTEN_RANGES = 1 << 16 };

void forgotten_add(uintptr_t start, size_t size);
/* The addresses have been allocated again. */
void forgotten_remove(uintptr_t start, size_t size);
/* Whether a freed block at this address may have been forgotten. */
bool forgotten_includes(uintptr_t address);
