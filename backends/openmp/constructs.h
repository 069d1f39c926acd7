/* Turns map clauses into allocations, copies, launches and frees, by OpenMP's reference counts. */
#pragma once

#include "backends/openmp/items.h"
#include "core/interface/call.h"

/* Whether strict mode needs each construct to be over when its call returns, as OpenMP allows. */
bool constructs_must_not_be_deferred(const struct call *call);
/* Before and after the runtime's call. A data region is two constructs: an entry and an exit. */
void construct_begin(struct call *call, struct construct *construct);
void construct_end(struct call *call, struct construct *construct);
