/* Questions about bytes in host memory. They use no state, so the lock does not matter. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the CPU can read memory that may be the GPU's alone. Tries its first and last byte. */
bool readable_by_trial(uintptr_t start, size_t size);
/* How many of the leading bytes are poison, in a copy of memory that lay at this address. */
size_t poison_length(const void *bytes, size_t size, uintptr_t address);
