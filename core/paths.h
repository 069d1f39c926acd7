/* Turns the path options into file names. Safe in a signal handler. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Relative paths stay relative to the current directory, wherever the program goes later. */
void paths_remember_directory(void);
/* Expands %p, %h, %r, %q{VAR} and %%. False if the result is too long. */
bool paths_expand(const char *pattern, char path[PATH_MAX]);
