/* The patterns of suppressions and of the built-in rules. */
#pragma once

#include <stdbool.h>

/* As in LeakSanitizer: any part of the text may match, * is any run, and ^ and $ anchor. */
bool pattern_matches(const char *pattern, const char *text);
