/* Graphs as lists of steps, which are counted and checked at each replay. Needs the lock. */
#pragma once

#include "core/base/table.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/candidates.h"
#include "core/model/graph_tensors.h"

struct stored_step {
    enum step_kind kind;
    uintptr_t node; /* for the steps of a child graph, the node that holds it */
    bool disabled;
    bool borrowed; /* from another graph, to which the node belongs */
    struct tensor_uses tensors;
    union {
        struct { /* STEP_LAUNCH */
            const char *kernel;
            const struct checked_kernel *checked; /* NULL if it runs as built */
            struct pointer_candidates words;
        };
        struct copy copy;
        struct allocation allocation; /* STEP_FREE uses only the address */
    };
};

struct graph {
    struct entry entry;
    uintptr_t handle;
    struct stored_step *steps;
    size_t count, capacity;
    /* A summary, so that a replay need not visit every kernel. */
    size_t launches, memory_steps, allocations, signals;
    uint64_t checked; /* 1 more than blocks_retired_count() at the last check; 0 after a change */
    uint64_t tensors_checked; /* likewise, by graph_tensors_freed_count() */
    size_t cursor; /* where the last search for a node ended; programs go through them in order */
    bool frees_on_launch, was_replayed;
};

struct graph *graph_find(uintptr_t handle);
/* Adds a step at the end, and creates the graph if need be. Any unique number can name one. */
void graph_append(uintptr_t graph, const struct step *step);
/* Adds another graph's steps. If a node is given, they all count as that one. */
void graph_append_graph(uintptr_t graph, uintptr_t other, uintptr_t node);

/* The graph that a node was made in, or 0. */
uintptr_t graph_of_node(uintptr_t node);
/* A clone's copy of the original node has received a handle of its own. */
void graph_adopt_node(uintptr_t clone, uintptr_t original, uintptr_t node);

/*
 * Gives the steps of a node, or all steps if that is 0, the parameters of a donor graph's steps.
 * They keep their nodes, which later updates still refer to. The donor is forgotten.
 */
void graph_update(uintptr_t graph, uintptr_t node, uintptr_t donor);
void graph_enable_node(uintptr_t graph, uintptr_t node, bool enabled);
/* Each replay first frees what the one before it left allocated. */
void graph_free_on_launch(uintptr_t graph);
void graph_forget(uintptr_t graph);

/* Whether a graph was changed in a way that we missed, so any step may be stale. */
bool graphs_lost_track(void);

/* Visits those that are enabled. */
void graph_visit_launches(uintptr_t graph,
                          void (*visit)(void *data, const char *kernel,
                                        const struct pointer_candidates *words),
                          void *data);
