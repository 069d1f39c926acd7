/* Makes a report's tables of memory and traffic out of a record's. */
#pragma once

#include "reports/symbols/folding.h"

#define TRAFFIC_SITE_KEYS                                                                      \
    KEYS("from", "from_device", "to", "to_device", "from_label", "to_label", "manner", "call", \
         "range", "stack")
#define TRAFFIC_SUMS KEYS("copies", "bytes", "nanoseconds", "sizes")
enum { MOST_TRAFFIC_SITES = 50 };

/* The tables that sum traffic, and the fields that tell their rows apart. NULL ends it. */
extern const struct traffic_table {
    const char *name;
    const char *const *keys;
} traffic_tables[];

/* Resolves the raw "stack" of each row, merges rows of one site, and sorts them by their bytes. */
json_t *tables_of_holders(struct resolver *resolver, const json_t *rows);
void tables_add_memory(json_t *report, struct resolver *resolver, const json_t *raw);
void tables_add_traffic(json_t *report, struct resolver *resolver, const json_t *raw);
int by_place(const json_t *a, const json_t *b);
json_int_t tables_copied_bytes(const json_t *report);
