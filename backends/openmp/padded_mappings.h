/*
 * Strict mode's own device memory for mapped variables. Call these with the presence lock, and only
 * while no thread is in a call in which the runtime may add or remove a mapping of its own.
 */
#pragma once

#include "backends/openmp/items.h"
#include "core/interface/call.h"

/* Whether a new mapping for the item can be ours without a change to what the program computes. */
bool padded_mapping_suits(const struct construct *construct, const struct item *item);
/*
 * Gets memory with red zones, and has the runtime use it for the item. It fills in the allocation,
 * for allocation_made. Returns false if the runtime is to allocate the item after all.
 */
bool padded_mapping_make(struct call *call, const struct item *item, struct allocation *allocation);
