/* Short ways to read and write Jansson values. A missing field reads as "" or 0. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *string_of(const json_t *value);
const char *text_of(const json_t *object, const char *key);
json_int_t number_of(const json_t *object, const char *key);
bool has(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);
/* The bytes that the field named by the key plus "_hex" spells, to be freed, or NULL. */
char *bytes_of(const json_t *object, const char *key, size_t *size);
/* A path as it was before it became UTF-8, to be freed. See emit_path. */
char *path_of(const json_t *object, const char *key);

/* Bytes that are not UTF-8 become U+FFFD. NULL sets nothing. */
void set_text(json_t *object, const char *key, const char *text);
/* The same, but path_of gives the bytes back. */
void set_path(json_t *object, const char *key, const char *path);
void set_number(json_t *object, const char *key, json_int_t number);
/* Adds the other object's field, a number or an array of them. Sums stop at the largest number. */
void add_number(json_t *object, const char *key, const json_t *other);

void truncate_array(json_t *array, size_t size);
/* The field, after an empty array has been put there if it was anything else. */
json_t *array_in(json_t *object, const char *key);
void append_text(json_t *array, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void sort_array(json_t *array, int (*compare)(const json_t *, const json_t *));

#define FOR_EACH(element, array)                                                                \
    for (json_t *element = NULL, **element##_at = NULL; !element##_at; element##_at = &element) \
        for (size_t element##_index = 0; (element = json_array_get(array, element##_index));    \
             element##_index++)
