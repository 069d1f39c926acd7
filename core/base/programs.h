/* What can be told of a program before it is started. Safe in a signal handler, and after vfork. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Finds an executable file as execvp does if it `searches`, and else as execv does. */
bool program_find(const char *name, bool searches, char path[PATH_MAX]);
/* Whether it runs as another user or group, which keeps the library out, and may use a GPU. */
bool program_escapes_checks(const char *path);
/* Whether execv refuses the file because it is readable, but no binary and no script with #!. */
bool program_lacks_format(const char *path);
