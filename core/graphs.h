/* Graphs as lists of steps, which count at each replay. Call these without the engine's lock. */
#pragma once

#include "core/allocations.h"
#include "core/copies.h"
#include "core/launches.h"
#include "core/words.h"

enum step_kind {
    STEP_NOTHING,
    STEP_LAUNCH,
    STEP_COPY,
    STEP_ALLOCATE,
    STEP_FREE,
    STEP_SIGNAL, /* an event, a semaphore or a host function, which orders work unseen */
};

struct step {
    enum step_kind kind;
    uintptr_t node; /* for the steps of a child graph, the node that holds it */
    bool disabled;
    bool borrowed; /* from another graph, to which the node belongs */
    union {
        struct {
            const struct launch *launch; /* need only last until the step is appended */
            const char *kernel;          /* these two are then taken from it */
            struct words words;
        };
        struct copy copy;
        struct allocation allocation; /* STEP_FREE uses only the address */
    };
};

/* Adds a step at the end. The graph, named by any handle of the back end, comes into being. */
void graph_append(uintptr_t graph, const struct step *step);
/* Adds another graph's steps. If a node is given, they all count as that one. */
void graph_append_graph(uintptr_t graph, uintptr_t other, uintptr_t node);

/* For a back end that cannot read graphs back, and has their steps recorded as they are made. */
static inline bool graph_takes(const struct call *call, enum outcome outcome)
{
    return call->graph && outcome == OUTCOME_DONE;
}
void graph_record(const struct call *call, struct step step);
/* The graph that a node was made in, or 0. */
uintptr_t graph_of_node(uintptr_t node);
/* A clone's node has got a handle of its own. */
void graph_adopt_node(uintptr_t clone, uintptr_t original, uintptr_t node);

/*
 * Gives the steps of a node, or all steps if that is 0, the parameters of a donor graph's steps.
 * They keep their nodes, which later updates still refer to. The donor goes.
 */
void graph_update(uintptr_t graph, uintptr_t node, uintptr_t donor);
void graph_enable_node(uintptr_t graph, uintptr_t node, bool enabled);
/* Each replay first frees what the one before it left allocated. */
void graph_free_on_launch(uintptr_t graph);
void graph_forget(uintptr_t graph);

/* Needs the engine's lock. */
void graph_visit_launches(uintptr_t graph,
                          void (*visit)(void *data, const char *kernel, const struct words *words),
                          void *data);

/* Before the runtime sees the replay, which a stale address may not survive. */
void graph_replay_begin(struct call *call, uintptr_t graph);
void graph_replay_end(struct call *call, uintptr_t graph, enum outcome outcome);
