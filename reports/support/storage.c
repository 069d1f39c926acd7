/* Each piece comes from malloc by itself, so that a sanitizer knows its bounds. */
#include "reports/support/storage.h"

#include "core/base/writer.h"
#include "reports/support/fail.h"

#include <stdlib.h>
#include <string.h>

struct storage {
    void **pieces;
    size_t count, capacity;
};

struct storage *storage_new(void)
{
    return must(calloc(1, sizeof(struct storage)));
}

void storage_free(struct storage *storage)
{
    for (size_t i = 0; i < storage->count; i++)
        free(storage->pieces[i]);
    free(storage->pieces);
    free(storage);
}

void *storage_adopt(struct storage *storage, void *allocation)
{
    if (storage->count == storage->capacity) {
        storage->capacity = 2 * storage->capacity + 16;
        storage->pieces = must(reallocarray(storage->pieces, storage->capacity, sizeof(void *)));
    }
    return storage->pieces[storage->count++] = must(allocation);
}

void *storage_allocate(struct storage *storage, size_t count, size_t size)
{
    return storage_adopt(storage, calloc(count ? count : 1, size));
}

void *storage_copy(struct storage *storage, const void *bytes, size_t size)
{
    return size ? memcpy(storage_allocate(storage, 1, size), bytes, size) : NULL;
}

const char *storage_text(struct storage *storage, const char *text)
{
    if (!text)
        return NULL;
    char *valid = must(malloc(strlen(UTF8_REPLACEMENT) * strlen(text) + 1)), *end = valid;
    while (*text) {
        size_t length = utf8_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, UTF8_REPLACEMENT);
        text += length ? length : 1;
    }
    *end = '\0';
    const char *kept = storage_copy(storage, valid, end - valid + 1);
    free(valid);
    return kept;
}

const char *storage_take_text(struct storage *storage, char *text)
{
    const char *kept = storage_text(storage, text);
    free(text);
    return kept;
}

const char *storage_format(struct storage *storage, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    return storage_take_text(storage, text);
}

struct storage *storage_permanent(void)
{
    static struct storage permanent;
    return &permanent;
}
