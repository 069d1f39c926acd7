/* The launch records of each executable graph. Needs the lock. */
#pragma once

#include "core/base/table.h"
#include "core/checks/inside/channels.h"
#include "core/checks/inside/launch_records.h"
#include "core/interface/operations.h"

struct checked_graph {
    struct entry entry;
    uintptr_t handle;
    struct channel *channel;
    unsigned slot;                 /* among the graph_tables of struct check_state */
    struct launch_record *records; /* one for each kernel */
    struct launch_record *drafts;  /* those of a change that the driver has not accepted yet */
    struct work last_replay;
};

/* Returns the executable's graph, or NULL. The handle 0 makes a new one, to be committed later. */
struct checked_graph *checked_graph_of(uintptr_t handle);
/* The drafts take the place of all records, or only of the node's if one is given. */
void checked_graph_commit(struct checked_graph *graph, uintptr_t handle, uintptr_t node);
void checked_graph_drop_drafts(struct checked_graph *graph);
void checked_graph_free(struct checked_graph *graph);
/* Frees the graphs of a channel whose context has ended. */
void checked_graphs_free_all(const struct channel *channel);
