/* The pinned memory that one context's checked kernels share with the host. Needs the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/checked_kernels.h"
#include "core/model/order.h"

enum { TABLE_HALF_BYTES = 8 << 20 };

struct channel_memory {
    struct violation_log log;
    uint64_t no_table; /* always 0; a graph's replay copies it when it gets no table */
    char tables[2][TABLE_HALF_BYTES];
};

struct channel {
    struct channel *next;
    const struct backend *backend;
    int device;
    struct channel_memory *memory;
    uintptr_t on_device; /* where kernels see that memory */

    /* Of bounds_tables.c. */
    struct {
        unsigned half;                    /* that is being filled */
        size_t used;                      /* bytes of that half */
        moment_t last_uses[2][TIMELINES]; /* the latest work that has a table in each half */
        struct kept_table {
            struct bounds_table *table;
            uint64_t version;
        } of_blocks, of_tensors;
    } tables;
};

/* NULL when memory ran out. */
struct channel *channel_new(const struct backend *backend, int device);
void channel_free(struct channel *channel);
/* Returns the head of the list of channels, or NULL. */
struct channel *channels_first(void);
