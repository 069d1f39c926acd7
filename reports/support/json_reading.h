/* Reads a document of json_parsing.h into declared types. */
#pragma once

#include "reports/support/types.h"

struct json_t;

/*
 * Fills a zeroed value, and takes the members that it has read out of the document. Returns NULL,
 * or a text to be freed that says what is wrong, such as "findings[2].count is missing".
 */
char *json_read(struct storage *storage, struct json_t *document, const struct type *type,
                void *value);
/* Whether the document has a member of this key and shape: a list, a struct or a number. */
bool json_has(const struct json_t *document, const char *key, enum shape shape);
