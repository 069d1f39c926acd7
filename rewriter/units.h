/* A unit is one PTX file, with an index. Its functions are parsed only when a kernel needs them. */
#pragma once

#include "rewriter/images.h"
#include "rewriter/tokens.h"

/* A function or a variable at the top level. */
struct item {
    const struct unit *unit;
    struct lexer text;
    struct token name;
    bool is_function, is_kernel;
    bool is_defined; /* and not just declared */
};

struct unit {
    struct ptx_source source;
    struct dictionary items;   /* by name */
    struct dictionary files;   /* by number */
    struct dictionary strings; /* of .debug_str, by label */
    struct cubin_lines *lines; /* NULL unless the PTX came from a cubin */
    unsigned version;          /* 81 for 8.1 */
    struct token target;
    bool is_unoptimised;
};

void unit_index(struct workspace *workspace, struct unit *unit);
/* Returns NULL if the unit has no item of this name. */
const struct item *unit_item(const struct unit *unit, const char *name, size_t length);
