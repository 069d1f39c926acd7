/* Parses a kernel, and all that it uses from the files of its program. */
#pragma once

#include "rewriter/syntax.h"

struct units {
    struct unit *items;
    size_t count;
};

struct kernel_syntax {
    struct function *functions;     /* the kernel comes first */
    ARRAY(struct symbol *) globals; /* the variables and driver's functions that are used */
    unsigned variable_count;        /* of the globals that stay in the program's module */
    unsigned version;               /* of PTX: the highest among the files that are used */
};

/* Gives up if the kernel cannot run apart from its module. */
struct kernel_syntax parse_kernel(struct workspace *workspace, struct units units,
                                  const struct item *kernel);
