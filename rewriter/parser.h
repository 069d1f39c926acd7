/* Parses a kernel, and all that it uses from the files of its program. */
#pragma once

#include "rewriter/syntax.h"

struct units {
    struct unit *items;
    size_t count;
};

struct kernel_syntax {
    struct function *functions;     /* the kernel comes first */
    ARRAY(struct symbol *) globals; /* the variables and the driver's functions that they use */
    unsigned variable_count;        /* of those, the variables that stay the program's own */
    unsigned version;               /* the highest of the files */
};

/* Gives up if the kernel cannot run apart from its module. */
struct kernel_syntax parse_kernel(struct workspace *workspace, struct units units,
                                  const struct item *kernel);
