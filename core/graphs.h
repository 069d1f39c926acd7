/* Graphs as lists of steps, which count at each replay. Call these without the engine's lock. */
#pragma once

#include "core/allocations.h"
#include "core/copies.h"

enum step_kind { STEP_NOTHING, STEP_LAUNCH, STEP_COPY, STEP_ALLOCATE, STEP_FREE };

struct step {
    enum step_kind kind;
    uintptr_t node; /* for the steps of a child graph, the node that holds it */
    bool disabled;
    union {
        struct copy copy;
        struct allocation allocation; /* STEP_FREE uses only the address */
    };
};

/* Adds a step at the end. The graph, named by any handle of the back end, comes into being. */
void graph_append(uintptr_t graph, const struct step *step);
/*
 * Gives the steps of a node, or all steps if that is 0, the parameters of a donor graph's steps.
 * They keep their nodes, which later updates still refer to. The donor goes.
 */
void graph_update(uintptr_t graph, uintptr_t node, uintptr_t donor);
void graph_enable_node(uintptr_t graph, uintptr_t node, bool enabled);
/* Each replay first frees what the one before it left allocated. */
void graph_free_on_launch(uintptr_t graph);
void graph_forget(uintptr_t graph);

void graph_replayed(struct call *call, uintptr_t graph, enum outcome outcome);
