/* Turns the path options into file names. Safe in a signal handler. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define RUN_DIRECTORY_VARIABLE "SPACESAN_RUN_DIRECTORY"

/* Relative paths mean the directory where the run began, wherever its processes go later. */
void paths_remember_directory(void);
const char *paths_directory(void);
/* The descriptor that a path such as /dev/stdout stands for, or -1. */
int paths_descriptor(const char *path);
/* Creates the folders that lead to a file. The path ends as it was. */
void paths_make_folders(char *path);
/* Expands %p, %h, %r, %q{VAR} and %%. False if the result is too long. */
bool paths_expand(const char *pattern, char path[PATH_MAX]);
