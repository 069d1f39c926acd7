/* Writes HTML in which no text can become markup. */
#pragma once

#include <stdio.h>

/*
 * The pattern is HTML. In it, @s takes a text and escapes it, @f does so and frees it, @n takes a
 * long long, @z one that counts bytes, and @g a double.
 */
void markup(FILE *out, const char *pattern, ...);
