/* Finds the objects of jemalloc and tcmalloc, which lie side by side in slabs, without headers. */
#pragma once

#include "core/heap/heap.h"

/* False if neither is in use, or if it would not say. Call it in a helper process. */
bool slab_heaps_add(struct heap *heap);
