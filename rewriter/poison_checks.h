/* The checks that a kernel reads no global memory that still holds its poison. */
#pragma once

#include "rewriter/accesses.h"
#include "rewriter/output.h"

enum { MOST_PENDING = 24 };

/* The accesses whose values have not been compared yet. The list begins zeroed. */
struct pending_accesses {
    struct pending {
        struct access access;
        unsigned site;
        const char *address, *condition;
        const char *values[MOST_ELEMENTS]; /* registers with copies of what was loaded or stored */
        unsigned value_count;
        unsigned bits; /* how many of each value are compared: 8, 16 or 32 */
    } items[MOST_PENDING];
    size_t count;
};

/* Emits the comparisons that cannot wait until after `next`, which is NULL at a function's end. */
void poison_settle(struct output *output, struct pending_accesses *pending,
                   const struct statement *next);
/* These two go before and after an instruction, which runs under the condition. */
void poison_before(struct output *output, struct pending_accesses *pending,
                   const struct function *function, const struct statement *statement,
                   const char *condition);
void poison_after(struct output *output, struct pending_accesses *pending);
