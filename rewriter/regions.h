/* A region is a run of instructions without a branch. Its accesses are all checked at its start. */
#pragma once

#include "rewriter/output.h"

struct region {
    const struct function *function;
    const struct statement *first;
};

/* What a register holds at some point of a region, and how to compute that at the start. */
struct early_value {
    const struct statement *region; /* the region's first statement */
    const struct symbol *symbol;
    const struct statement *definition; /* NULL if the register has held it since the start */
    struct early_value **operands;      /* one for each token of the definition */
    bool is_known;                      /* it can be computed at the start */
    const struct symbol *bounded_by;    /* the symbol that has its bounds at the start, or NULL */
    const char *name;                   /* its register, once it has been emitted */
};

/* Whether a check must not be moved from behind the statement to before it. */
bool ends_region(const struct statement *statement);
/* Returns the symbol's value at the point up to which the region has been read. */
struct early_value *region_value(struct output *output, struct region region,
                                 struct symbol *symbol);
/* Reads one more statement of the region, and notes the values that it defines. */
void region_pass(struct output *output, struct region region, const struct statement *statement);
/* Emits the instructions that compute a known value, only once, and returns its register. */
const char *region_compute(struct output *output, struct region region, struct early_value *value);
