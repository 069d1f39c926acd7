/* Assembles the report's parts. */
#include "reports/analysis/assemble.h"

#include "reports/analysis/suppressions.h"
#include "reports/analysis/tables.h"
#include "reports/analysis/triage.h"
#include "reports/analysis/verdict.h"
#include "reports/support/json.h"

#include <string.h>

json_t *report_empty(void)
{
    return json_pack("{si ss sb s{si} s[] s{sisisisi} s{} s{} s[] s[] s[]}", "schema",
                     REPORT_SCHEMA, "version", VERSION, "complete", true, "process", "pid", 0,
                     "notices", "totals", "allocations", 0, "frees", 0, "copies", 0, "launches", 0,
                     "verdict", "summary", "findings", "memory", "traffic");
}

json_t *report_build(const json_t *record)
{
    json_t *report = report_empty();
    for (const char *const *key =
             KEYS("complete", "mode", "checks", "process", "notices", "totals", "strict");
         *key; key++)
        json_object_set(report, *key, json_object_get(record, *key));
    struct resolver resolver =
        resolver_open(json_object_get(record, "modules"), array_in(report, "notices"));
    json_object_set_new(report, "findings",
                        findings_build(&resolver, json_object_get(record, "findings")));
    tables_add_memory(report, &resolver, json_object_get(record, "memory"));
    tables_add_traffic(report, &resolver, json_object_get(record, "traffic_sites"));
    resolver_close(&resolver);
    return report;
}

void report_add_gap(json_t *report, const char *text)
{
    json_object_set_new(report, "complete", json_false());
    FOR_EACH(notice, json_object_get(report, "notices")) {
        if (strcmp(string_of(notice), text) == 0)
            return;
    }
    append_text(array_in(report, "notices"), "%s", text);
}

void report_finish(json_t *report)
{
    suppressions_apply(report);
    FOR_EACH(finding, json_object_get(report, "findings")) {
        json_object_del(finding, "folded");
        if (has(finding, "may_be"))
            report_add_gap(report,
                           "the program's malloc is not glibc's, so leaks cannot be proved and "
                           "are only notes; run it with glibc's to check them");
    }
    json_object_set_new(report, "summary", findings_summarise(json_object_get(report, "findings")));
    verdict_apply(report);
}
