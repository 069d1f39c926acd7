/* Names a site by the user's functions, which outlast a rebuild. diff and suppressions share it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum precision {
    BY_FUNCTIONS,
    BY_SCOPES, /* and by the frames' "scope" and "overloaded", which not every report has */
    BY_LINES,  /* which tell apart the sites of one function within one run */
};

/*
 * Such as: cudaMalloc "halo" in Grid::Grid < solve < main. It is one line, and is to be freed.
 * The row is a finding, or a site of a table.
 */
char *site_name(const json_t *row, enum precision precision);
