/* Helpers over Jansson. */
#include "reports/fields.h"

#include "core/writer.h"
#include "reports/fail.h"

#include <stdint.h>
#include <string.h>

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool has(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

bool field_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_of(object, key), text) == 0;
}

void set_text(json_t *object, const char *key, const char *text)
{
    if (!text)
        return;
    char *valid = must(malloc(3 * strlen(text) + 1)), *end = valid;
    while (*text) {
        size_t length = utf8_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, UTF8_REPLACEMENT);
        text += length ? length : 1;
    }
    json_object_set_new(object, key, json_stringn(valid, end - valid));
    free(valid);
}

void set_number(json_t *object, const char *key, json_int_t number)
{
    json_object_set_new(object, key, json_integer(number));
}

void add_number(json_t *object, const char *key, const json_t *other)
{
    json_int_t sum = 0;
    bool overflows = __builtin_add_overflow(number_of(object, key), number_of(other, key), &sum);
    set_number(object, key, overflows ? INT64_MAX : sum);
}

struct sorted {
    json_t *value;
    size_t position;
};

static int compare_sorted(const void *first, const void *second, void *data)
{
    const struct sorted *a = first, *b = second;
    int (*compare)(const json_t *, const json_t *) = data;
    int order = compare(a->value, b->value);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

void sort_array(json_t *array, int (*compare)(const json_t *, const json_t *))
{
    size_t count = json_array_size(array);
    struct sorted *values = must(calloc(count + 1, sizeof *values));
    for (size_t i = 0; i < count; i++)
        values[i] = (struct sorted){json_incref(json_array_get(array, i)), i};
    qsort_r(values, count, sizeof *values, compare_sorted, compare);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, values[i].value);
    free(values);
}
