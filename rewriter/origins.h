/* Traces each address back to what it derives from. */
#pragma once

#include "rewriter/parser.h"

struct roots {
    ARRAY(struct root *) all;
    unsigned argument_count;
    struct root *all_shared;
    struct dictionary of_arguments;
};

/* Sets `holds` of each register. */
struct roots origins_trace(struct workspace *workspace, struct kernel_syntax *syntax);
/* Of a register or a variable, or of NULL, which stands for a constant. */
struct provenance provenance_of(const struct symbol *symbol);

/* How an instruction makes an address out of others. */
struct derivation {
    enum { DERIVES_NOT, DERIVES_COPY, DERIVES_CHOICE, DERIVES_SUM, DERIVES_DIFFERENCE } how;
    struct symbol *first, *second; /* either may be NULL */
};
struct derivation derivation_of(const struct statement *statement);
/* Of a copy, a sum or a difference: the operand whose bounds the result has, or NULL. */
struct symbol *derivation_source(struct derivation derivation);
/* Whether the instruction brings a pointer from memory into the register, to be looked up. */
bool loads_pointer(const struct statement *statement, const struct symbol *target);
/* If that pointer is among the kernel's arguments, its root. */
struct root *loaded_root(const struct roots *roots, const struct statement *statement,
                         const struct symbol *target);
