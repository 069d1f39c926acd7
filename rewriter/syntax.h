/* A kernel and its callees, parsed. Every name is resolved, so nested scopes are gone. */
#pragma once

#include "rewriter/units.h"

enum ptx_space { IN_GENERIC, IN_GLOBAL, IN_CONSTANT, IN_SHARED, IN_LOCAL, IN_PARAMETER };

enum symbol_kind { SYMBOL_REGISTER, SYMBOL_LABEL, SYMBOL_VARIABLE, SYMBOL_FUNCTION };

/* An origin that is known before the kernel runs. */
struct root {
    struct kernel_origin origin;
    struct symbol *variable; /* NULL for an argument, and for all of the shared memory */
    unsigned index;          /* among all roots */
    unsigned slot;           /* among those of arguments */
};

/* What origins.c has found that a register holds. */
struct provenance {
    enum {
        HOLDS_NOTHING_YET,
        HOLDS_NUMBER,
        HOLDS_ROOTED,  /* an address that derives from `root` */
        HOLDS_VARYING, /* an address whose bounds are known only at run time, and go with it */
        HOLDS_UNCLEAR, /* an address of no known origin, or the distance between two */
    } kind;
    struct root *root;
};

struct symbol {
    enum symbol_kind kind;
    struct token name;
    const char *alias; /* its name in the output, which no other has */

    /* Of a register. */
    struct tokens type;
    unsigned bits;
    struct statement *definition; /* the last that writes it */
    unsigned definition_count;
    unsigned read_count, stored_count;  /* how often it is an operand, and the value of a store */
    unsigned chosen_count;              /* and one side of a choice */
    unsigned load_count;                /* of loads that it is the address of */
    const struct statement *taken_from; /* of first_uses.c */
    struct provenance holds;
    bool may_be_pointer, is_pointer, is_address; /* of origins.c */
    bool is_offset_by_data;                      /* of effects.c */
    bool is_polled;                              /* of synchronisation.c */
    bool is_updated_through;                     /* it is the address of an atomic operation */
    struct early_value *early;                   /* of regions.c */

    /* Of a variable or a parameter. */
    enum ptx_space space;
    struct tokens declaration;
    uint64_t size; /* 0 for an array without one */
    int argument;  /* which of a kernel's it is, or -1 */
    int variable;  /* which of the program's own it is, or -1 if the output declares it */
    bool is_used;
    struct root *root; /* once it has one */

    struct statement *target;  /* of a label */
    struct function *function; /* NULL for one of the driver's */
};

enum { MOST_OPERANDS = 6 };

struct statement {
    struct tokens tokens; /* without the guard and the semicolon */
    const struct kernel_frame *frame;
    struct symbol *label; /* if it is nothing but a label */

    /* Of an instruction. */
    const struct token *opcode;
    struct symbol *guard;
    bool guard_is_negated;
    struct tokens operands[MOST_OPERANDS]; /* the missing ones are empty */
    struct tokens written;                 /* the operand that it writes, if any */

    unsigned site; /* of its first access */
    /* What the checks of its bounds have left for it. */
    const char *skipped; /* a register that has skip_bit set if it must not run, or NULL */
    uint32_t skip_bit;
    const char *redirected; /* a register to use for the base of its address, or NULL */
};

struct function {
    const struct item *item;
    struct symbol *symbol;
    struct tokens results, parameters; /* within their brackets */
    struct tokens directives;          /* between those and the body */
    ARRAY(struct symbol *) registers;  /* that the body declares */
    ARRAY(struct symbol *) variables;  /* likewise */
    ARRAY(struct symbol *) arguments;  /* of a kernel */
    ARRAY(struct statement) statements;
    struct function *next;
};

/* The space that an opcode or a declaration names. */
enum ptx_space space_named_by(const struct token *word);
/* The register or variable that is the whole operand, or NULL. */
struct symbol *operand_symbol(struct tokens operand);
/* False unless the whole operand is an integer. */
bool operand_number(struct tokens operand, int64_t *number);
/* The elements of a vector in braces; any other operand is its own only one. Returns the count. */
size_t operand_elements(struct tokens operand, struct tokens *elements, size_t most);

struct address {
    struct symbol *base; /* NULL if the operand is no [base+offset] */
    int64_t offset;
};
struct address operand_address(struct tokens operand);
/* Follows moves and constant sums back to a variable. Its base is NULL if they lead to none. */
struct address address_in_variable(struct address address);

static inline bool is_register(const struct symbol *symbol)
{
    return symbol && symbol->kind == SYMBOL_REGISTER;
}
