/* Keeps one copy of each label, kernel name and path, for the life of the process. */
#pragma once

#include <stddef.h>

enum { LONGEST_NAME = 4096 };

/* Equal texts give the same pointer. NULL for NULL, or past the limit. Needs the lock. */
const char *intern_name(const char *text);
/* For what a program may make up without end: it leaves room for the other names. */
const char *intern_label(const char *text);
