/* Resolves a record's stacks, and assembles the report's parts. */
#include "reports/build.h"

#include "reports/fields.h"
#include "reports/findings.h"
#include "reports/merging.h"

#include <string.h>

enum { MOST_RAW_SITES = 400, MOST_SITES = 50 };

static int by_place(const json_t *a, const json_t *b)
{
    int order = strcmp(text_of(a, "space"), text_of(b, "space"));
    return order ? order : (int)(number_of(a, "device") - number_of(b, "device"));
}

static json_t *build_memory(struct resolver *resolver, const json_t *raw)
{
    json_t *memory = json_is_array(raw) ? json_deep_copy(raw) : json_array();
    FOR_EACH(usage, memory) {
        json_t *holders = json_object_get(usage, "peak_holders");
        json_object_set_new(usage, "peak_holders", sites_resolve(resolver, holders));
    }
    sort_array(memory, by_place);
    return memory;
}

/* Sums the sites over their pairs of spaces, which the keys name. */
static json_t *sum_traffic(const json_t *sites, const char *const *keys)
{
    json_t *rows = json_array();
    FOR_EACH(site, sites) {
        json_t *row = json_object();
        for (const char *const *key = keys; *key; key++)
            if (has(site, *key))
                json_object_set(row, *key, json_object_get(site, *key));
        add_number(row, "copies", site);
        add_number(row, "bytes", site);
        json_array_append_new(rows, row);
    }
    merge_alike(rows, keys, (const char *const[]){"copies", "bytes", NULL});
    sort_array(rows, by_bytes);
    return rows;
}

static void truncate_array(json_t *array, size_t size)
{
    while (json_array_size(array) > size)
        json_array_remove(array, json_array_size(array) - 1);
}

static json_t *busiest_sites(struct resolver *resolver, const json_t *raw)
{
    json_t *largest = json_is_array(raw) ? json_copy((json_t *)raw) : json_array();
    sort_array(largest, by_bytes);
    truncate_array(largest, MOST_RAW_SITES);
    json_t *sites = sites_resolve(resolver, largest);
    truncate_array(sites, MOST_SITES);
    json_decref(largest);
    return sites;
}

static void copy_field(json_t *report, const json_t *record, const char *key)
{
    json_object_set_new(report, key, json_deep_copy(json_object_get(record, key)));
}

json_t *report_build(const json_t *record)
{
    json_t *report = json_pack("{sIss}", "schema", (json_int_t)REPORT_SCHEMA, "version", VERSION);
    copy_field(report, record, "complete");
    copy_field(report, record, "mode");
    copy_field(report, record, "process");
    copy_field(report, record, "notices");
    copy_field(report, record, "totals");
    copy_field(report, record, "strict");
    struct resolver *resolver =
        resolver_open(json_object_get(record, "modules"), json_object_get(report, "notices"));

    json_t *findings = findings_build(resolver, json_object_get(record, "findings"));
    json_object_set_new(report, "summary", findings_summarise(findings));
    json_object_set_new(report, "findings", findings);
    json_object_set_new(report, "memory",
                        build_memory(resolver, json_object_get(record, "memory")));

    const json_t *sites = json_object_get(record, "traffic_sites");
    json_object_set_new(report, "traffic",
                        sum_traffic(sites, (const char *const[]){"from", "to", NULL}));
    json_object_set_new(
        report, "traffic_by_device",
        sum_traffic(sites, (const char *const[]){"from", "from_device", "to", "to_device", NULL}));
    json_object_set_new(report, "traffic_sites", busiest_sites(resolver, sites));
    return report;
}
