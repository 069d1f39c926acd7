/* What graphs.c and replays.c share. Needs the engine's lock. */
#pragma once

#include "core/graphs.h"
#include "core/table.h"

struct graph {
    struct entry entry;
    uintptr_t handle;
    struct step *steps;
    size_t count, capacity;
    /* A summary, so that a replay need not visit every kernel. */
    size_t launches, memory_steps, allocations, signals;
    uint64_t checked; /* 1 more than blocks.retired at the last check; 0 after a change */
    size_t cursor; /* where the last search for a node ended; programs go through them in order */
    bool frees_on_launch;
};

struct graph *graph_find(uintptr_t handle);
/* A graph was changed in a way that we missed, so any step may be stale. */
extern bool graphs_lost_track;
