/* Reads JSON into declared types. A problem is a sentence that names the file, to be freed. */
#pragma once

#include "reports/support/types.h"

struct json_t;

/* The path may be - for standard input. Returns NULL and sets the problem if it is not JSON. */
struct json_t *json_of_file(const char *path, char **problem);
struct json_t *json_of_text(const char *text, size_t length, const char *path, char **problem);
void json_close(struct json_t *document);

/*
 * Fills a zeroed value, and takes the members that it has read out of the document. Returns NULL,
 * or what is wrong, such as "findings[2].count is not a number".
 */
char *json_read(struct storage *storage, struct json_t *document, const struct type *type,
                void *value);
/* Whether the document has a member of this key and shape: a list, a struct or a number. */
bool json_has(const struct json_t *document, const char *key, enum shape shape);
