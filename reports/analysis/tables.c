/* Sums sites by owner, by pair of spaces and by label. */
#include "reports/analysis/tables.h"

#include "reports/support/json.h"
#include "reports/support/rows.h"

#include <string.h>

enum { MOST_PEAK_HOLDERS = 10, MOST_LIVE_SITES = 200, MOST_RAW_SITES = 400, MOST_LABELS = 200 };

const struct traffic_table traffic_tables[] = {
    {"traffic", KEYS("from", "to")},
    {"traffic_by_device", KEYS("from", "from_device", "to", "to_device")},
    {"traffic_by_label", KEYS("from", "to", "from_label", "to_label")},
    {"prefetches", KEYS("from", "to", "to_device")},
    {NULL},
};

static json_t *resolve_site(struct resolver *resolver, json_t *row, bool holds_memory)
{
    const json_t *raw = json_object_get(row, "stack");
    struct resolved resolved = resolver_stack(resolver, raw, NULL);
    json_t *site = json_is_object(row) ? json_copy(row) : json_object();
    json_object_set(site, "range", json_object_get(raw, "range"));
    set_text(site, "call", resolved.call);
    if (holds_memory)
        set_text(site, "owner",
                 resolved.library        ? resolved.library
                 : resolved.memory_owner ? resolved.memory_owner
                                         : "the program");
    if (holds_memory && resolved.memory_owner && !resolved.library)
        json_object_set_new(site, "grew_pool", json_true());
    json_object_set_new(site, "stack", resolved.frames);
    return site;
}

json_t *tables_of_holders(struct resolver *resolver, const json_t *rows)
{
    json_t *sites = json_array();
    FOR_EACH(row, rows) {
        json_array_append_new(sites, resolve_site(resolver, row, true));
    }
    merge_alike(sites, KEYS("owner", "call", "label", "stack"), KEYS("bytes", "at_exit"));
    sort_array(sites, by_bytes);
    return sites;
}

/* New rows with only these fields, summed over the keys, the largest first. */
static json_t *sum_by(const json_t *sites, const char *const *keys, const char *const *sums)
{
    json_t *rows = json_array();
    FOR_EACH(site, sites) {
        json_t *row = json_object();
        for (const char *const *key = keys; *key; key++)
            json_object_set(row, *key, json_object_get(site, *key));
        for (const char *const *sum = sums; *sum; sum++)
            add_number(row, *sum, site);
        json_array_append_new(rows, row);
    }
    merge_alike(rows, keys, sums);
    sort_array(rows, by_bytes);
    return rows;
}

/* The sites that have something in this field, which becomes their bytes. */
static json_t *largest_holders(const json_t *sites, const char *field, size_t most)
{
    json_t *holders = json_array();
    FOR_EACH(site, sites) {
        if (!number_of(site, field))
            continue;
        json_t *holder = json_copy(site);
        set_number(holder, "bytes", number_of(site, field));
        json_object_del(holder, "at_exit");
        json_array_append_new(holders, holder);
    }
    sort_array(holders, by_bytes);
    truncate_array(holders, most);
    return holders;
}

int by_place(const json_t *a, const json_t *b)
{
    int order = strcmp(text_of(a, "space"), text_of(b, "space"));
    return order ? order : by_field(b, a, "device");
}

void tables_add_memory(json_t *report, struct resolver *resolver, const json_t *raw)
{
    json_t *memory = array_in(report, "memory");
    FOR_EACH(row, raw) {
        json_t *usage = json_copy(row),
               *sites = tables_of_holders(resolver, json_object_get(row, "sites"));
        json_object_del(usage, "sites");
        json_object_set_new(usage, "owners",
                            sum_by(sites, KEYS("owner"), KEYS("bytes", "at_exit")));
        json_object_set_new(usage, "peak_holders",
                            largest_holders(sites, "bytes", MOST_PEAK_HOLDERS));
        json_object_set_new(usage, "live_sites",
                            largest_holders(sites, "at_exit", MOST_LIVE_SITES));
        json_array_append_new(memory, usage);
        json_decref(sites);
    }
    sort_array(memory, by_place);
}

static bool belongs_in(const char *table, const json_t *site)
{
    if (field_is(site, "manner", "prefetch"))
        return strcmp(table, "prefetches") == 0;
    if (strcmp(table, "traffic_by_label") == 0)
        return has(site, "from_label") || has(site, "to_label");
    return strcmp(table, "prefetches") != 0;
}

void tables_add_traffic(json_t *report, struct resolver *resolver, const json_t *raw)
{
    for (const struct traffic_table *table = traffic_tables; table->name; table++) {
        json_t *sites = json_array();
        FOR_EACH(site, raw) {
            if (belongs_in(table->name, site))
                json_array_append(sites, site);
        }
        json_object_set_new(report, table->name, sum_by(sites, table->keys, TRAFFIC_SUMS));
        json_decref(sites);
    }
    truncate_array(json_object_get(report, "traffic_by_label"), MOST_LABELS);

    json_t *largest = json_is_array(raw) ? json_copy((json_t *)raw) : json_array(),
           *sites = array_in(report, "traffic_sites");
    sort_array(largest, by_bytes);
    truncate_array(largest, MOST_RAW_SITES);
    FOR_EACH(row, largest) {
        json_array_append_new(sites, resolve_site(resolver, row, false));
    }
    merge_alike(sites, TRAFFIC_SITE_KEYS, TRAFFIC_SUMS);
    sort_array(sites, by_bytes);
    truncate_array(sites, MOST_TRAFFIC_SITES);
    json_decref(largest);
}

json_int_t tables_copied_bytes(const json_t *report)
{
    json_t *sum = json_object();
    FOR_EACH(row, json_object_get(report, "traffic")) {
        add_number(sum, "bytes", row);
    }
    json_int_t bytes = number_of(sum, "bytes");
    json_decref(sum);
    return bytes;
}
