/* Helpers over Jansson. */
#include "reports/support/json.h"

#include "core/base/writer.h"
#include "reports/support/fail.h"

#include <stdint.h>
#include <string.h>

const char *string_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *text_of(const json_t *object, const char *key)
{
    return string_of(json_object_get(object, key));
}

json_int_t number_of(const json_t *object, const char *key)
{
    json_int_t number = json_integer_value(json_object_get(object, key));
    return number > 0 ? number : 0;
}

bool has(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

bool field_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_of(object, key), text) == 0;
}

static int digit_value(char digit)
{
    return (digit <= '9' ? digit - '0' : digit - 'a' + 10) & 15;
}

char *bytes_of(const json_t *object, const char *key, size_t *size)
{
    char *exact_key = format("%s_hex", key);
    const char *digits = text_of(object, exact_key);
    free(exact_key);
    *size = strlen(digits) / 2;
    char *bytes = *size ? must(calloc(*size + 1, 1)) : NULL;
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (char)(digit_value(digits[2 * i]) * 16 + digit_value(digits[2 * i + 1]));
    return bytes;
}

char *path_of(const json_t *object, const char *key)
{
    size_t size = 0;
    char *exact = bytes_of(object, key, &size);
    return exact ? exact : must(strdup(text_of(object, key)));
}

static json_t *valid_string(const char *text)
{
    char *valid = must(malloc(3 * strlen(text) + 1)), *end = valid;
    while (*text) {
        size_t length = utf8_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, UTF8_REPLACEMENT);
        text += length ? length : 1;
    }
    json_t *string = json_stringn_nocheck(valid, end - valid);
    free(valid);
    return string;
}

void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, valid_string(text));
}

void set_path(json_t *object, const char *key, const char *path)
{
    if (!path)
        return;
    char *exact_key = format("%s_hex", key), *digits = must(malloc(2 * strlen(path) + 1));
    set_text(object, key, path);
    json_object_del(object, exact_key);
    if (!field_is(object, key, path)) {
        for (size_t i = 0; path[i]; i++)
            snprintf(digits + 2 * i, 3, "%02x", (unsigned char)path[i]);
        set_text(object, exact_key, digits);
    }
    free(digits);
    free(exact_key);
}

void set_number(json_t *object, const char *key, json_int_t number)
{
    json_object_set_new(object, key, json_integer(number));
}

static json_t *sum_of(const json_t *a, const json_t *b)
{
    json_int_t sum = 0;
    if (!json_is_array(b))
        return json_integer(
            __builtin_add_overflow(json_integer_value(a), json_integer_value(b), &sum) ? INT64_MAX
                                                                                       : sum);
    json_t *sums = json_array();
    FOR_EACH(element, b) {
        json_array_append_new(sums, sum_of(json_array_get(a, element_index), element));
    }
    return sums;
}

void add_number(json_t *object, const char *key, const json_t *other)
{
    json_object_set_new(object, key,
                        sum_of(json_object_get(object, key), json_object_get(other, key)));
}

void truncate_array(json_t *array, size_t size)
{
    while (json_array_size(array) > size)
        json_array_remove(array, json_array_size(array) - 1);
}

json_t *array_in(json_t *object, const char *key)
{
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

void append_text(json_t *array, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    json_array_append_new(array, valid_string(text));
    free(text);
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
