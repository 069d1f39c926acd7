/* The bounds of an address, as a kernel has them at run time. */
#pragma once

#include "rewriter/output.h"

/* A struct bounds as operands of PTX. Start and size have 64 bits, or 32 for shared memory. */
struct run_time_bounds {
    const char *start, *size, *tag;
};

/* Emits code that finds the bounds of the register or variable, for an address in that space. */
struct run_time_bounds bounds_of(struct output *output, const struct symbol *symbol,
                                 enum ptx_space space);
/* Whether the register has companions that carry its bounds. */
bool has_companions(const struct symbol *symbol);
void bounds_declare_companions(struct output *output, const struct symbol *symbol);
/* Emits code that sets the companions of what the instruction has written. It goes after that. */
void bounds_follow(struct output *output, const struct statement *statement);
