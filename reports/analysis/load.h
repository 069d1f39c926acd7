/* Reads raw records and stored reports. */
#pragma once

#include <jansson.h>

/* The file's document, or NULL and a message to be freed. The path may be - for standard input. */
json_t *load_document(const char *path, char **problem);
/* Takes the document over. A record is built into a report, which report_finish has yet to see. */
json_t *load_as_report(json_t *document);
/* Both steps. Exits with the message if there is one. */
json_t *load_report(const char *path);
