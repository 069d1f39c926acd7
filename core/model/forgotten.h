/* The device addresses whose freed blocks have left the history. Needs the lock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void forgotten_add(uintptr_t start, size_t size);
/* The addresses have been given out again. */
void forgotten_remove(uintptr_t start, size_t size);
/* A check has found no freed block at this address: a gap, if there was one. */
void forgotten_check(uintptr_t address);
