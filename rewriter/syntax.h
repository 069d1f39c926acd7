/* A kernel and its callees, parsed. Every name is resolved, so nested scopes are gone. */
#pragma once

#include "rewriter/units.h"

enum ptx_space { IN_GENERIC, IN_GLOBAL, IN_CONSTANT, IN_SHARED, IN_LOCAL, IN_PARAMETER };

enum symbol_kind { SYMBOL_REGISTER, SYMBOL_LABEL, SYMBOL_VARIABLE, SYMBOL_FUNCTION };

/* An origin that is known before the kernel runs: a pointer argument, a variable or an array. */
struct root {
    struct kernel_origin origin;
    struct symbol *variable; /* NULL for an argument, and for all of the shared memory */
    unsigned index;          /* among all roots; the tag of its bounds carries this */
    unsigned slot;           /* of an argument's bounds in the launch_header */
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

    /* Of a register, as the parser finds it. */
    struct tokens type;
    unsigned bits;
    struct statement *definition; /* the last statement that writes it */
    unsigned definition_count;
    unsigned read_count;   /* its uses as a source operand */
    unsigned stored_count; /* those as the value of a store */
    unsigned chosen_count; /* those as one side of a selp */
    unsigned load_count;   /* those as the address of a load */

    /* Of a register, as the later stages find it. */
    struct provenance holds;                     /* origins.c */
    bool may_be_pointer, is_pointer, is_address; /* origins.c */
    bool is_offset_by_data;                      /* effects.c */
    bool is_polled;                              /* synchronisation.c */
    bool is_updated_through;                     /* accesses.c */
    const struct statement *taken_from;          /* first_uses.c */
    struct early_value *early;                   /* regions.c */

    /* Of a variable or a parameter. */
    enum ptx_space space;
    struct tokens declaration;
    uint64_t size; /* 0 for an array without one */
    int argument;  /* its index among the kernel's arguments, or -1 */
    int variable;  /* its index in check_constants, or -1 if the output declares a copy */
    bool is_used;
    struct root *root; /* set by origins.c */

    struct statement *target;  /* of a label */
    struct function *function; /* of a function; NULL if the driver provides it, as vprintf */
};

enum { MOST_OPERANDS = 6, MOST_ELEMENTS = 8 };

struct statement {
    struct tokens tokens; /* without the guard and the semicolon */
    const struct kernel_frame *frame;
    struct symbol *label; /* set if the statement is a label */

    /* Of an instruction. */
    const struct token *opcode;
    struct symbol *guard;
    bool guard_is_negated;
    struct tokens operands[MOST_OPERANDS]; /* the missing ones are empty */
    struct tokens written;                 /* the operand that it writes, if any */

    unsigned site; /* the number of its first access */

    /* How the instruction must obey the check of its bounds. */
    const char *skipped; /* a register that has skip_bit set if it must not run, or NULL */
    uint32_t skip_bit;
    const char *redirected; /* a register to use for the base of its address, or NULL */
};

struct function {
    const struct item *item;
    struct symbol *symbol;
    struct tokens results, parameters; /* without the brackets */
    struct tokens directives;          /* between the parameters and the body */
    ARRAY(struct symbol *) registers;  /* that the body declares */
    ARRAY(struct symbol *) variables;  /* that the body declares */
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
/* Lists the elements of a vector in braces, or else the operand itself. Returns the count. */
size_t operand_elements(struct tokens operand, struct tokens *elements, size_t most);

struct address {
    struct symbol *base; /* NULL if the operand is no [base+offset] */
    int64_t offset;
};
struct address operand_address(struct tokens operand);
/* Follows moves and sums with constants back to a variable. Without one, the base is NULL. */
struct address address_in_variable(struct address address);

/* The index of the first operand that the instruction reads. */
static inline size_t first_source(const struct statement *statement)
{
    return statement->written.count ? 1 : 0;
}

static inline bool is_register(const struct symbol *symbol)
{
    return symbol && symbol->kind == SYMBOL_REGISTER;
}

static inline bool is_variable(const struct symbol *symbol)
{
    return symbol && symbol->kind == SYMBOL_VARIABLE;
}
