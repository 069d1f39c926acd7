/* How the command gives up. */
#pragma once

#include <stdarg.h>

enum { EXIT_TROUBLE = 2 };

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Passes an allocation through, or fails. */
void *must(void *allocation);
/* A new string. */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *format_list(const char *pattern, va_list arguments);
