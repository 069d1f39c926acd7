/* Wraps Jansson's calls so that a failure ends the command, and never yields a partial report. */
#include "reports/support/json_building.h"

#include "reports/support/fail.h"
#include "reports/support/storage.h"

#include <jansson.h>

json_t *json_build(const char *pattern, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, pattern);
    json_t *value = json_vpack_ex(&error, 0, pattern, arguments);
    va_end(arguments);
    if (!value)
        fail("cannot build the JSON %s: %s", pattern, error.text);
    return value;
}

json_t *json_take_text(char *text)
{
    if (!text)
        return NULL;
    struct storage *storage = storage_new();
    json_t *value = json_build("s", storage_take_text(storage, text));
    storage_free(storage);
    return value;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    if (value && json_object_set_new(object, key, value) != 0)
        fail("cannot add %s to the JSON", key);
}

void json_add(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        fail("cannot add an item to the JSON");
}

struct indented {
    FILE *out;
    int depth;
};

static int write_indented(const char *bytes, size_t size, void *context)
{
    const struct indented *to = context;
    for (size_t i = 0; i < size; i++) {
        putc_unlocked(bytes[i], to->out);
        for (int level = 0; bytes[i] == '\n' && level < to->depth; level++)
            putc_unlocked(' ', to->out);
    }
    return ferror_unlocked(to->out) ? -1 : 0;
}

void json_print_nested(FILE *out, json_t *value, int depth)
{
    struct indented to = {.out = out, .depth = depth};
    if (json_dump_callback(value, write_indented, &to, JSON_INDENT(1) | JSON_ENCODE_ANY) != 0)
        fail("cannot write the report as JSON");
    json_decref(value);
}

void json_print(FILE *out, json_t *value)
{
    json_print_nested(out, value, 0);
    fputc('\n', out);
}

static int write_for_html(const char *bytes, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(bytes[i], out);
    }
    return 0;
}

void json_print_for_html(FILE *out, json_t *value)
{
    if (json_dump_callback(value, write_for_html, out, JSON_COMPACT) != 0)
        fail("cannot write the report as JSON");
    json_decref(value);
}
