/* Finds the words that could be addresses, in arguments and in uploads. Needs the lock. */
#pragma once

#include "core/interface/operations.h"
#include "core/model/candidates.h"

/* How far in front of its block the address of an array with a lower bound may lie. */
#define LARGEST_SHIFT ((uintptr_t)1 << 32)

/* Each candidate is a copy of `first` with its own value, and its position added to the offset. */
void candidates_scan(struct pointer_candidates *list, const void *bytes, size_t size,
                     struct pointer_candidate first);
void candidates_of_arguments(struct pointer_candidates *list, const struct launch *launch);
