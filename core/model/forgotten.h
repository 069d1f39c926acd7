/* The device addresses whose freed blocks have left the history. Needs the lock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void forgotten_add(uintptr_t start, size_t size);
/* The addresses have been allocated again. */
void forgotten_remove(uintptr_t start, size_t size);
/* Marks the report incomplete if a freed block at this address was forgotten. */
void forgotten_check(uintptr_t address);
