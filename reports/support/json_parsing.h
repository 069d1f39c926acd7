/* Turns JSON text into a document. A problem is a sentence that names the file, to be freed. */
#pragma once

#include <stddef.h>

struct json_t;

/* The path may be - for standard input. Returns NULL and sets the problem if it is not JSON. */
struct json_t *json_of_file(const char *path, char **problem);
struct json_t *json_of_text(const char *text, size_t length, const char *path, char **problem);
void json_close(struct json_t *document);

/* The only way to an item of a document's list, since it may be packed. To be closed. */
struct json_t *json_item(struct json_t *list, size_t index);
/* The compact text of a part of a document. To be freed. */
char *json_text_of(struct json_t *part);
