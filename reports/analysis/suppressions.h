/* The user's own kind:pattern lines. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Moves the findings that the file of the options matches into the counts of "suppressions". */
void suppressions_apply(json_t *report);
/* Writes a line for each finding that could fail a verdict. */
void suppressions_generate(const json_t *report, FILE *out);
