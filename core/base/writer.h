/* Formats text without malloc or stdio, so that a signal handler can use it. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

enum { WRITER_NO_FILE = -1 };

/* Fills a buffer, which always holds a string. With a file, a full buffer is written to it. */
struct writer {
    char *buffer;
    size_t capacity, length;
    int file;
    bool failed; /* text was cut off, or a write failed */
};

struct writer writer_open(char *buffer, size_t capacity, int file);
void writer_bytes(struct writer *writer, const char *bytes, size_t length);
/* Knows %s, %.*s, %d, %lu and %lx. */
void writer_format(struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void writer_format_list(struct writer *writer, const char *format, va_list arguments);
/* Writes what is buffered, and says whether all text so far reached the file. */
bool writer_flush(struct writer *writer);

/* Whether a write to the file would go through, at once or after a short wait. */
bool writer_has_room(int file, bool may_wait);

/* The length of the well-formed UTF-8 character that the text begins with, or 0. */
size_t utf8_length(const char *text);
#define UTF8_REPLACEMENT "\xef\xbf\xbd"
