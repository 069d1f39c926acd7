/* The flags of the subcommands that read reports. Most are options of the one table. */
#pragma once

#include "core/base/options.h"

#include <stdbool.h>

#define OUTPUT_FLAGS                                                                             \
    "json", "html", "suppressions", "gen_suppressions", "error_exitcode", "fail_on", "max_peak", \
        "max_copied", "require_gpu"

/* With this flag the library hands all of its options to `spacesan report`. */
#define LIBRARY_FLAG "options"

struct own_flag {
    const char *name;
    bool takes_value;
    const char **value;
};

struct syntax {
    const char *usage;
    const char *const *options; /* NULL ends both lists */
    const struct own_flag *own;
};

/* Ends the command, since a gate that was mistyped must not pass. */
void flags_give_up(const char *message);
/* Sets `options`, moves the other arguments to the front, and returns how many they are. */
int flags_read(int count, char **arguments, struct syntax syntax);
