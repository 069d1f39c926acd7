/* Traces each address back to what it derives from. */
#pragma once

#include "rewriter/parser.h"

struct roots {
    ARRAY(struct root *) all;
    unsigned argument_count;        /* of the roots that are arguments */
    struct root *all_shared;        /* for an address of shared memory whose array is unknown */
    struct dictionary of_arguments; /* by the argument's index and the offset in it */
};

/* Sets `holds` of each register. */
struct roots origins_trace(struct workspace *workspace, struct kernel_syntax *syntax);
/* The symbol is a register, a variable, or NULL for a constant. */
struct provenance provenance_of(const struct symbol *symbol);

/* How an instruction makes an address out of others. */
struct derivation {
    enum { DERIVES_NOT, DERIVES_COPY, DERIVES_CHOICE, DERIVES_SUM, DERIVES_DIFFERENCE } how;
    struct symbol *first, *second; /* either may be NULL */
};
struct derivation derivation_of(const struct statement *statement);
/* Returns the operand whose bounds the result has. NULL if there is none, as for a choice. */
struct symbol *derivation_source(struct derivation derivation);
/* Whether the instruction loads a pointer into the register, from memory or from an argument. */
bool loads_pointer(const struct statement *statement, const struct symbol *target);
/* Returns the root of such a pointer if it is among the kernel's arguments, or else NULL. */
struct root *loaded_root(const struct roots *roots, const struct statement *statement,
                         const struct symbol *target);
