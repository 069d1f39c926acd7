/* Finds the objects of the host's heap. Both functions need the lock, and a helper process. */
#pragma once

#include "core/heap/heap.h"
#include "core/host/scratch.h"

/* Maps the heap as it is now, or returns NULL. With `may_fault`, it is read faster, in place. */
struct heap *survey_heap(struct scratch *scratch, bool may_fault);
/* The live object that contains the address. Its mark is NULL if there is none. */
struct object survey_object_at(struct heap *heap, uintptr_t address);
