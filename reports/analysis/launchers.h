/* Which ranks of which job have reported. A rank of one job never stands in for one of another. */
#pragma once

#include <jansson.h>

/* Enters the ranks of a report, of one process or of many, into the object and into the set. */
void launchers_add(json_t *launchers, json_t *all_ranks, const json_t *report);
/* The rows of "launchers" in the report of a job. */
json_t *launchers_describe(const json_t *launchers);
/* Enters the ranks that have not reported into the set. Returns a sentence for each such job. */
json_t *launchers_find_missing(const json_t *launchers, json_t *all_missing);
/* Adds "0-3,7" to a set. */
void add_numbers_in(json_t *set, const char *text);
