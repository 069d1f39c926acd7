/* Decides when two rows speak of the same place in the source. */
#include "reports/merging.h"

#include "reports/fail.h"
#include "reports/fields.h"

int by_bytes(const json_t *a, const json_t *b)
{
    return (number_of(a, "bytes") < number_of(b, "bytes")) -
           (number_of(a, "bytes") > number_of(b, "bytes"));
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
    } else if (value) {
        json_dumpf(value, out, JSON_ENCODE_ANY);
    }
    fputc(';', out);
}

void merge_alike(json_t *rows, const char *const *keys, const char *const *sums)
{
    json_t *firsts = json_object(), *merged = json_array();
    FOR_EACH(row, rows) {
        char *identity = NULL;
        size_t size = 0;
        FILE *out = must(open_memstream(&identity, &size));
        for (const char *const *key = keys; *key; key++)
            write_identity(out, json_object_get(row, *key));
        fclose(out);

        json_t *first = json_object_get(firsts, identity);
        for (const char *const *sum = sums; first && *sum; sum++)
            if (has(row, *sum))
                add_number(first, *sum, row);
        if (!first) {
            json_object_set(firsts, identity, row);
            json_array_append(merged, row);
        }
        free(identity);
    }
    json_array_clear(rows);
    json_array_extend(rows, merged);
    json_decref(merged);
    json_decref(firsts);
}

json_t *sites_resolve(struct resolver *resolver, const json_t *rows)
{
    static const char *const keys[] = {"from", "from_device", "to", "to_device",
                                       "call", "stack",       NULL};
    json_t *sites = json_array();
    FOR_EACH(row, rows) {
        struct resolved resolved = resolver_stack(resolver, json_object_get(row, "stack"));
        json_t *site = json_copy(row);
        set_text(site, "call", resolved.call);
        json_object_set_new(site, "stack", resolved.frames);
        json_array_append_new(sites, site);
    }
    merge_alike(sites, keys, (const char *const[]){"copies", "bytes", NULL});
    sort_array(sites, by_bytes);
    return sites;
}
