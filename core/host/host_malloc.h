/* Finds out whose malloc the process uses, since the sizes of heap objects depend on that. */
#pragma once

#include "core/host/address_space.h"

enum host_malloc { MALLOC_OTHER, MALLOC_GLIBC, MALLOC_SANITIZER };

/* The low bits of the size in the header of a chunk of glibc's. */
enum { CHUNK_PREVIOUS_IN_USE = 1, CHUNK_MAPPED = 2, CHUNK_FLAGS = 7 };

/* Calls malloc, so it comes early, and not under the lock. */
void host_malloc_identify(void);
enum host_malloc host_malloc(void);
/* Whether the word is the one that marks a freed chunk in a thread's cache, from glibc 2.34 on. */
bool host_malloc_is_cache_key(uintptr_t word);
/* Under ASan's or TSan's malloc: the live object that contains the address, or an empty span. */
struct span host_malloc_ask_sanitizer(uintptr_t address);
