/* The pinned memory through which the checked kernels of one context talk to us. Needs the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/checked_kernels.h"
#include "core/model/order.h"

enum { TABLE_HALF_BYTES = 8 << 20 };

struct channel {
    struct channel *next;
    const struct backend *backend;
    int device;
    struct channel_memory {
        struct violation_log log;
        uint64_t no_table; /* it stays 0 */
        char tables[2][TABLE_HALF_BYTES];
    } * memory;
    uintptr_t on_device; /* where kernels see that memory */

    /* Of bounds_tables.c. */
    struct {
        unsigned half;
        size_t used;
        moment_t last_uses[2][TIMELINES];
        struct kept_table {
            struct bounds_table *table;
            uint64_t version;
        } of_blocks, of_tensors;
    } tables;
};

/* NULL when memory ran out. */
struct channel *channel_new(const struct backend *backend, int device);
void channel_free(struct channel *channel);
/* The first of all, or NULL. */
struct channel *channels_first(void);
