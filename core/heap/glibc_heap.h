/* Finds the chunks of glibc's malloc: in the main heap, in other arenas, and mapped one by one. */
#pragma once

#include "core/heap/heap.h"
#include "core/host/address_space.h"

void glibc_heap_add_arenas(struct heap *heap);
/* Reads the start of each written page of the span, to find the chunks that are mappings. */
void glibc_heap_add_mapped_chunks(struct heap *heap, struct span span);
struct object glibc_heap_chunk_at(struct heap *heap, struct region *region, uintptr_t address);
