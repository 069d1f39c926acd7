/* Builds JSON whose layout is not that of a report's structs. Each call takes its values over. */
#pragma once

#include <stdio.h>

struct json_t;

/* The pattern is that of Jansson's json_pack: I is a long long, and s* and o* leave out a NULL. */
struct json_t *json_build(const char *pattern, ...);
/* Frees the text. NULL gives NULL. */
struct json_t *json_take_text(char *text);
/* Does nothing with a value that is NULL. */
void json_put(struct json_t *object, const char *key, struct json_t *value);
void json_add(struct json_t *array, struct json_t *value);
void json_print(FILE *out, struct json_t *value);
/* As a value that lies this deep in a larger one, and with no line break after it. */
void json_print_nested(FILE *out, struct json_t *value, int depth);
/* On one line and without a "<", so that it can stand in a script element of HTML. */
void json_print_for_html(FILE *out, struct json_t *value);
