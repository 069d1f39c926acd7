/* Decides when two rows speak of the same place in the source. */
#include "reports/support/rows.h"

#include "reports/support/fail.h"
#include "reports/support/json.h"

int by_field(const json_t *a, const json_t *b, const char *key)
{
    return (number_of(a, key) < number_of(b, key)) - (number_of(a, key) > number_of(b, key));
}

int by_bytes(const json_t *a, const json_t *b)
{
    return by_field(a, b, "bytes");
}

/* A frame is known by its line if it has one, and else by its address. */
static void write_identity(FILE *out, json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;
    if (has(value, "line")) {
        fprintf(out, "%s:%lld:%lld", text_of(value, "file"), number_of(value, "line"),
                number_of(value, "column"));
    } else if (json_is_object(value)) {
        json_object_foreach(value, key, member) {
            fputs(key, out);
            write_identity(out, member);
        }
    } else if (json_is_array(value)) {
        FOR_EACH(element, value) {
            write_identity(out, element);
        }
    } else if (json_is_string(value)) {
        fputs(json_string_value(value), out);
    } else if (value) {
        json_dumpf(value, out, JSON_ENCODE_ANY);
    }
    fputc(';', out);
}

char *row_identity(const json_t *row, const char *const *keys)
{
    char *identity = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&identity, &size));
    for (const char *const *key = keys; *key; key++)
        write_identity(out, json_object_get(row, *key));
    fclose(out);
    return identity;
}

json_t *merge_into(json_t *index, json_t *row, const char *const *keys, const char *const *sums)
{
    char *identity = row_identity(row, keys);
    json_t *first = json_object_get(index, identity);
    /* Copies that were not timed have 0, and the time of the others is not that of all. */
    bool is_untimed = first && has(row, "copies") &&
                      !(number_of(first, "nanoseconds") && number_of(row, "nanoseconds"));
    for (const char *const *sum = sums; first && *sum; sum++)
        if (has(row, *sum))
            add_number(first, *sum, row);
    if (is_untimed && has(first, "nanoseconds"))
        set_number(first, "nanoseconds", 0);
    if (!first)
        json_object_set_nocheck(index, identity, row);
    free(identity);
    return first ? first : row;
}

json_t *merged_rows(json_t *index)
{
    json_t *rows = json_array(), *row = NULL;
    const char *identity = NULL;
    json_object_foreach(index, identity, row) {
        json_array_append(rows, row);
    }
    return rows;
}

void merge_alike(json_t *rows, const char *const *keys, const char *const *sums)
{
    json_t *index = json_object();
    FOR_EACH(row, rows) {
        merge_into(index, row, keys, sums);
    }
    json_t *merged = merged_rows(index);
    json_array_clear(rows);
    json_array_extend(rows, merged);
    json_decref(merged);
    json_decref(index);
}
