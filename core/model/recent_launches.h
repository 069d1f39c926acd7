/* The latest launches with their pointer candidates, kept to explain a fault. Needs the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/candidates.h"

struct recent_launch {
    struct work work; /* without a moment if the launch failed */
    const struct backend *backend;
    uintptr_t graph; /* for a replay, the graph that has its candidates */
    uint64_t first_candidate;
    uint32_t candidate_count;
    bool has_breadcrumb;
};

/* An empty list for the next launch's candidates, which then need not be copied. */
struct pointer_candidates recent_launches_room(void);
/* The candidates are none, or the list that recent_launches_room returned. */
void recent_launches_add(const struct call *call, const struct work *work,
                         const struct pointer_candidates *candidates, uintptr_t graph);
/* The launch of this moment, or NULL. */
struct recent_launch *recent_launch_at(moment_t moment);
/* Oldest first. NULL past the last. */
const struct recent_launch *recent_launch_nth(size_t index);
/* Empty if newer candidates have taken their place. */
struct pointer_candidates recent_launch_candidates(const struct recent_launch *launch);
