/* Finds out whose malloc the process uses, since the sizes of heap objects depend on that. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The others' malloc_usable_size crashes on a stray address, or makes a size up. */
enum host_malloc { MALLOC_OTHER, MALLOC_GLIBC, MALLOC_SANITIZER };

/* The low bits of the size in the header of a chunk of glibc's. */
enum { CHUNK_PREVIOUS_IN_USE = 1, CHUNK_MAPPED = 2, CHUNK_FLAGS = 7 };

/* Calls malloc, so it comes early, and not under the engine's lock. */
void host_malloc_identify(void);
enum host_malloc host_malloc(void);
/* Under ASan's or TSan's malloc: the size of the object that begins there, or 0 if none does. */
size_t host_malloc_ask_sanitizer(uintptr_t start);
