/* Lists of kind:pattern lines, and the frames that they match. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/*
 * An array of {kind, pattern, line, owner}. A comment "# owner: NAME" names the lines after it. A
 * line that is no rule has no pattern.
 */
json_t *patterns_parse(const char *text);
/* By its function, file or module. A pattern with a slash is also tried on the module's path. */
bool pattern_matches_frame(const char *pattern, const json_t *frame);
/* The first rule of this kind in owners.supp and frames.supp that matches the frame, or NULL. */
const json_t *patterns_built_in(const char *kind, const json_t *frame);
