/* What is kept of each checked launch, for when its kernel reports a violation. Needs the lock. */
#pragma once

#include "core/base/table.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/inside/bounds_tables.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/counters.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/sites.h"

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
    const struct work *replay; /* its graph's last replay, until the record is retired */
    uintptr_t node;
    bool is_of_graph;
    unsigned block[2]; /* threads in x and y */
    enum table_need need;
    uint32_t two_blocks;       /* the tracked bounds that it has been inside and outside of */
    struct pointee pointees[]; /* one for each origin among the arguments */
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
