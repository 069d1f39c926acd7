/* Writes text into HTML or XML, so that it cannot become markup. */
#pragma once

#include <stdio.h>

/* The text may be NULL. It is safe in an element and in a quoted attribute. */
void markup_text(FILE *out, const char *text);
/* As fprintf, but the pattern is markup and knows only %s, whose text is escaped. */
void markup(FILE *out, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
