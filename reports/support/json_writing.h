/* Writes declared types as JSON. */
#pragma once

#include "reports/support/types.h"

/* The type is that of a struct. */
void json_write(FILE *out, const struct type *type, const void *value);
/* Jansson would leave out what it has no memory for, and a report would seem whole. */
void json_fail_without_memory(void);
