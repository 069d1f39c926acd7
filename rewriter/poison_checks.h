/* The checks that a kernel reads no global memory that still holds its poison. */
#pragma once

#include "rewriter/accesses.h"
#include "rewriter/output.h"

enum { MOST_PENDING = 24, MOST_ELEMENTS = 8 };

/* The accesses whose values have not been compared yet. It begins zeroed. */
struct pending_accesses {
    struct pending {
        struct access access;
        unsigned site, bits, value_count;
        const char *address, *condition, *values[MOST_ELEMENTS];
    } items[MOST_PENDING];
    size_t count;
};

/* Before any statement, and with NULL at the end: emits the comparisons that cannot wait longer. */
void poison_settle(struct output *output, struct pending_accesses *pending,
                   const struct statement *next);
/* Before and after an instruction, which runs under the condition. */
void poison_before(struct output *output, struct pending_accesses *pending,
                   const struct function *function, const struct statement *statement,
                   const char *condition);
void poison_after(struct output *output, struct pending_accesses *pending);
