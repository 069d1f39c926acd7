/* Keeps one copy of each label, kernel name and path for good. Needs the lock. */
#pragma once

#include <stddef.h>

enum { LONGEST_NAME = 4096 };

/* Equal texts give the same pointer. NULL for NULL, or past the limit. */
const char *intern_name(const char *text);
/* The same with a lower limit, since a program can invent labels without end. */
const char *intern_label(const char *text);
