/* What is kept of each checked launch, for when its kernel reports a violation. Needs the lock. */
#pragma once

#include "core/base/table.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/inside/bounds_tables.h"
#include "core/interface/operations.h"

/* The allocation that an argument points to. By the time of a violation it may be long gone. */
struct pointee {

    uintptr_t start;
    size_t size;
    struct site *site; /* where it was allocated; NULL if there is no allocation */
    const char *label;
    serial_t serial;
    struct unseen_writes writes; /* as of the launch */
    bool is_guess;               /* the argument points outside the allocation */
};

struct launch_record {
    struct entry entry;
    uint32_t number;
    struct launch_record *next;          /* in its graph, or among those that are retired */
    const struct checked_kernel *kernel; /* NULL for a graph's kernel that runs as built */
    enum obstacle obstacle;
    struct work work;
    struct checked_graph *graph; /* whose last replay the work is, until the record is retired */
    uintptr_t node;
    bool is_of_graph;
    unsigned block[2]; /* threads in x and y */
    enum table_need need;
    uint32_t
        two_blocks; /* the tracked bounds that the launch has been both inside and outside of */
    struct pointee pointees[]; /* one for each origin among the arguments */
};

/* The kernels of an executable graph. */
struct checked_graph {
    struct entry entry;
    uintptr_t handle;
    struct channel *channel;
    unsigned slot;                 /* among the graph_tables of struct check_state */
    struct launch_record *records; /* one for each kernel */
    struct launch_record *drafts;  /* those of a change that the driver has not accepted yet */
    struct work last_replay;
};

/* Describes the allocation as it is now. Its unseen writes are those of the one at the address. */
struct pointee pointee_of_allocation(const struct block *allocation, uintptr_t address);

/* Returns NULL when memory ran out. */
struct launch_record *launch_record_new(const struct checked_kernel *kernel);
/* Returns NULL if the record has been forgotten. */
struct launch_record *launch_record_find(uint32_t number);
/* Says that no new work will refer to the record. It is kept until many more have been retired. */
void launch_record_retire(struct launch_record *record);
struct work launch_record_work(const struct launch_record *record);

/*
 * Returns the executable's graph, or NULL. The handle 0 makes a new one, which has yet to be
 * committed.
 */
struct checked_graph *checked_graph_of(uintptr_t handle);
/* The drafts take the place of all records, or only of the node's if one is given. */
void checked_graph_commit(struct checked_graph *graph, uintptr_t handle, uintptr_t node);
void checked_graph_drop_drafts(struct checked_graph *graph);
void checked_graph_free(struct checked_graph *graph);
/* Frees the graphs of a channel whose context has ended. */
void checked_graphs_free_all(const struct channel *channel);
