/* Finds the chunks of glibc's malloc: in the main heap, in other arenas, and mapped by themselves.
 */
#pragma once

#include "core/heap/heap.h"
#include "core/host/address_space.h"

void glibc_add_heaps(struct heap *heap);
void glibc_add_mapped_chunks(struct heap *heap, struct span span);
struct object glibc_chunk_at(struct heap *heap, struct region *region, uintptr_t address);
