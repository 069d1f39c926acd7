/* Runs that come to touch are joined. */
#include "reports/support/number_sets.h"

#include "reports/support/fail.h"

#include <stdio.h>

static json_int_t at(const json_t *set, size_t index)
{
    return json_integer_value(json_array_get(set, index));
}

void number_set_add(json_t *set, json_int_t number)
{
    size_t low = 0, high = json_array_size(set) / 2;
    while (low < high) { /* to the first run that ends no earlier than just before the number */
        size_t middle = (low + high) / 2;
        if (at(set, 2 * middle + 1) < number - 1)
            low = middle + 1;
        else
            high = middle;
    }
    size_t first = 2 * low, last = first + 1;
    if (first == json_array_size(set) || at(set, first) - 1 > number) {
        json_array_insert_new(set, first, json_integer(number));
        json_array_insert_new(set, first, json_integer(number));
    } else if (number < at(set, first)) {
        json_integer_set(json_array_get(set, first), number);
    } else if (number > at(set, last) && last + 1 < json_array_size(set) &&
               at(set, last + 1) - 1 == number) {
        json_array_remove(set, last);
        json_array_remove(set, last);
    } else if (number > at(set, last)) {
        json_integer_set(json_array_get(set, last), number);
    }
}

json_int_t number_set_size(const json_t *set)
{
    json_int_t size = 0;
    for (size_t i = 0; i < json_array_size(set); i += 2)
        size += at(set, i + 1) - at(set, i) + 1;
    return size;
}

json_t *number_set_complement(const json_t *set, json_int_t end)
{
    json_t *others = json_array();
    for (size_t i = 0; i <= json_array_size(set); i += 2) {
        json_int_t before = i ? at(set, i - 1) : -1;
        json_int_t after = i < json_array_size(set) && at(set, i) < end ? at(set, i) : end;
        if (before < after - 1) {
            json_array_append_new(others, json_integer(before + 1));
            json_array_append_new(others, json_integer(after - 1));
        }
    }
    return others;
}

json_t *number_set_text(const json_t *set)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    for (size_t i = 0; i < json_array_size(set); i += 2) {
        fprintf(out, "%s%lld", i ? "," : "", at(set, i));
        if (at(set, i + 1) > at(set, i))
            fprintf(out, "-%lld", at(set, i + 1));
    }
    fclose(out);
    json_t *string = json_string(text);
    free(text);
    return string;
}
