/* Writes declared types as JSON. */
#pragma once

#include "reports/support/types.h"

/* The type is that of a struct. */
void json_write(FILE *out, const struct type *type, const void *value);
/* Makes a failed allocation end the command. Jansson would leave the value out without a word. */
void json_fail_without_memory(void);
