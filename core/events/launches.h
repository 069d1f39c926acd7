/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"

struct pointer_candidates;
void launches_open(const struct call *call, const struct work *work,
                   const struct pointer_candidates *words, uintptr_t graph);
void launches_conclude(struct call *call, uint64_t count, enum outcome outcome);
