/* Joins rows that speak of the same place in the source, as those of an unrolled loop do. */
#pragma once

#include <jansson.h>

/* A text that is equal for rows that agree in all the keys. To be freed. */
char *row_identity(const json_t *row, const char *const *keys);
/*
 * Adds the row's sums to the one in the index that agrees with it, or else puts it there. Returns
 * the one in the index.
 */
json_t *merge_into(json_t *index, json_t *row, const char *const *keys, const char *const *sums);
/* A new array of the index's rows, in the order of their coming. */
json_t *merged_rows(json_t *index);
void merge_alike(json_t *rows, const char *const *keys, const char *const *sums);
/* The largest first. */
int by_field(const json_t *a, const json_t *b, const char *key);
int by_bytes(const json_t *a, const json_t *b);
