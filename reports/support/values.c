/* Sums, texts and paths. */
#include "reports/support/values.h"

#include "reports/support/fail.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

long long sum_of(long long a, long long b)
{
    long long sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? LLONG_MAX : sum;
}

void optional_add(struct optional *sum, struct optional part)
{
    if (part.is_set)
        *sum = optional_of(sum_of(sum->value, part.value));
}

long long larger_of(long long a, long long b)
{
    return a > b ? a : b;
}

int ascending(long long a, long long b)
{
    return (a > b) - (a < b);
}

int descending(long long a, long long b)
{
    return ascending(b, a);
}

const char *or_empty(const char *text)
{
    return text ? text : "";
}

bool same_text(const char *a, const char *b)
{
    return strcmp(or_empty(a), or_empty(b)) == 0;
}

bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool texts_contain(struct texts texts, const char *text)
{
    FOR_EACH(each, texts) {
        if (same_text(*each, text))
            return true;
    }
    return false;
}

void texts_add(struct storage *storage, struct texts *texts, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    APPEND(storage, *texts, storage_take_text(storage, text));
}

void texts_add_once(struct storage *storage, struct texts *texts, const char *text)
{
    if (!texts_contain(*texts, text))
        texts_add(storage, texts, "%s", text);
}

struct path path_of(struct storage *storage, const char *bytes)
{
    const char *text = storage_text(storage, bytes);
    return (struct path){text,
                         same_text(text, bytes) ? text : storage_adopt(storage, strdup(bytes))};
}

static int digit_value(char digit)
{
    return (digit <= '9' ? digit - '0' : digit - 'a' + 10) & 15;
}

char *bytes_of_hex(const char *digits, size_t *size)
{
    *size = strlen(digits) / 2;
    char *bytes = must(calloc(*size + 1, 1));
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (char)(digit_value(digits[2 * i]) * 16 + digit_value(digits[2 * i + 1]));
    return bytes;
}

/* A stream from open_memstream would drop text in silence when memory runs out. */
static ssize_t add_to_stream(void *cookie, const char *bytes, size_t size)
{
    struct text_stream *stream = cookie;
    if (stream->length + size >= stream->capacity) {
        stream->capacity = (stream->length + size) * 3 / 2 + 1;
        stream->text = must(realloc(stream->text, stream->capacity));
    }
    *(char *)mempcpy(stream->text + stream->length, bytes, size) = '\0';
    stream->length += size;
    return (ssize_t)size;
}

FILE *text_stream_open(struct text_stream *stream)
{
    *stream = (struct text_stream){.text = must(calloc(1, 1)), .capacity = 1};
    stream->out = must(fopencookie(stream, "w", (cookie_io_functions_t){.write = add_to_stream}));
    return stream->out;
}

char *text_stream_close(struct text_stream *stream)
{
    fclose(stream->out);
    return must(realloc(stream->text, stream->length + 1)); /* an index may keep thousands */
}
