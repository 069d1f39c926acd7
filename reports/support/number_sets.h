/* Sets of ranks or pids, as sorted runs: all ranks of a large job take no more room than one. */
#pragma once

#include <jansson.h>

/* A set is an array of the first and last number of each run, in turn. */
void number_set_add(json_t *set, json_int_t number);
json_int_t number_set_size(const json_t *set);
/* The numbers from 0 up to, but without, the end that are not in the set. */
json_t *number_set_complement(const json_t *set, json_int_t end);
/* "0-3,7" */
json_t *number_set_text(const json_t *set);
