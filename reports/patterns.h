/* Lists of kind:pattern lines, and the frames that they match. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* An array of {kind, pattern, owner}. A comment "# owner: NAME" names the lines after it. */
json_t *patterns_parse(const char *text, const char *source);
/* As in LeakSanitizer: any part of the text may match, * is any run, and ^ and $ anchor. */
bool pattern_matches(const char *pattern, const char *text);
/*
 * The first rule of a kind that matches the frame's function, file or module, or NULL. A pattern
 * with a slash is also tried on the module's whole path.
 */
const json_t *patterns_match_frame(const json_t *rules, const char *kind, const json_t *frame);

/* The rules of owners.supp and frames.supp, which are built into the command. */
const json_t *patterns_built_in(void);
