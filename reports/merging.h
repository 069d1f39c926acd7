/* Joins rows that differ only in machine addresses, as those of an unrolled loop do. */
#pragma once

#include "reports/stacks.h"

/* Rows that agree in all the keys become the first of them, with the sums added up. */
void merge_alike(json_t *rows, const char *const *keys, const char *const *sums);
/* Resolves the raw "stack" of each row, merges rows of one site, and sorts them by_bytes. */
json_t *sites_resolve(struct resolver *resolver, const json_t *rows);
/* The largest first. */
int by_bytes(const json_t *a, const json_t *b);
