/* Runs a program as a child, so that to others it is as if we were that program. */
#pragma once

#include "core/base/options.h"

#include <stdbool.h>
#include <sys/types.h>

struct child {
    char **arguments;
    pid_t pid;
    int wait_status;
    bool has_started;
    bool has_changed_user;
};

/* Returns only if the program cannot be run, with the status that a shell would give. */
int child_become(char **arguments);
/* Passes signals on and stops when the child does, until it ends. Signals stay blocked. */
struct child child_run(char **arguments, const struct options *settings);
/* Returns the child's exit status, or ends by the signal that ended it. */
int child_end_alike(int wait_status);
