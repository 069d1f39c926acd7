/* Reads the stack and the loader's lists, which must work in every sandbox. Safe in a handler. */
#pragma once

#include "core/host/address_space.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the page of the address can be read. */
bool peek_is_possible(uintptr_t address);
/* Copies all of the bytes, or says that it cannot. */
bool peek(void *into, uintptr_t address, size_t size);
/* The same for a string, which must fit. */
bool peek_string(char *into, uintptr_t address, size_t capacity);
