/* A region is a run of instructions without a branch, all of whose accesses are checked at its
 * start. */
#pragma once

#include "rewriter/output.h"

struct region {
    const struct function *function;
    const struct statement *first;
};

/* What a register holds at some point of a region, as far as the start can compute it. */
struct early_value {
    const struct statement *region;
    const struct symbol *symbol;
    const struct statement *definition; /* NULL if the register has held it since the start */
    struct early_value **operands;      /* one for each token of the definition */
    bool is_known;
    const struct symbol
        *bounded_by;  /* whose bounds it has, as they are at the start; may be NULL */
    const char *name; /* once it has been emitted */
};

/* Whether nothing may be moved from behind the statement to before it. */
bool ends_region(const struct statement *statement);
/* The value of the register or variable at the point that the region has been read to. */
struct early_value *region_value(struct output *output, struct region region,
                                 struct symbol *symbol);
/* Reads on past the statement. */
void region_pass(struct output *output, struct region region, const struct statement *statement);
/* Emits what computes a known value, unless that was done, and returns its name. */
const char *region_compute(struct output *output, struct region region, struct early_value *value);
