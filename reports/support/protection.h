/* Keeps an output off a file that the user would miss, as when a flag's value is left out. */
#pragma once

#include "core/base/options.h"

#include <stdbool.h>

/* No output may go to this file. */
void protect_input(const char *path);
/* What the file is, such as "a program", if this option's output must not go there. Else NULL. */
const char *protection_of(const char *path, const struct option *output,
                          const struct options *settings);
/* Ends the command if an output in the settings must not be written. */
void protection_check(const struct options *settings);
bool is_same_file(const char *first, const char *second);
