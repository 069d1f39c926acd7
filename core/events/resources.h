/* Events of resources. Call them without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/resources.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Events. A second creation of physical memory with the same handle adds a reference. */
void resource_created(struct call *call, const struct creation *creation, enum outcome outcome);

/*
 * A handle can be given out again as soon as the runtime has it back. So it is taken off the
 * books before the call, and put back if the call fails.
 */
struct resource *resource_destroying(struct handle handle);

void resource_destroyed(struct resource *resource, enum outcome outcome);

/* Bytes in an element of the array, or 0 if unknown. */
size_t resource_element_size(uintptr_t array);
