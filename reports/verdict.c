/* Holds a report against fail_on, the budgets and require_gpu. */
#include "reports/verdict.h"

#include "core/options.h"
#include "reports/fields.h"
#include "reports/tables.h"
#include "reports/wording.h"

bool verdict_is_asked_for(void)
{
    return options.error_exitcode || options.fail_on || options.max_peak || options.max_copied ||
           options.require_gpu;
}

bool verdict_passed(const json_t *report)
{
    return json_is_true(json_object_get(json_object_get(report, "verdict"), "passed"));
}

static void check_findings(const json_t *summary, json_t *reasons)
{
    static const char *const fields[] = {"errors", "warnings", "advice"}, *const nouns[] = {
                                                                              "error", "warning",
                                                                              "piece"};
    for (int i = 0; i < 3 && i <= options.fail_on; i++)
        if (number_of(summary, fields[i]))
            append_text(reasons, "%s%s",
                        wording_count(number_of(summary, fields[i]), nouns[i]).text,
                        i == 2 ? " of advice" : "");
}

static void check_budgets(const json_t *report, json_t *reasons)
{
    FOR_EACH(usage, json_object_get(report, "memory")) {
        if (options.max_peak && number_of(usage, "peak") > options.max_peak)
            append_text(reasons, "the peak of %s memory, %s, is over max_peak=%s",
                        text_of(usage, "space"), wording_size(number_of(usage, "peak")).text,
                        wording_size(options.max_peak).text);
    }
    if (options.max_copied && tables_copied_bytes(report) > options.max_copied)
        append_text(reasons, "the %s copied are over max_copied=%s",
                    wording_size(tables_copied_bytes(report)).text,
                    wording_size(options.max_copied).text);
}

static bool used_gpu(const json_t *report)
{
    const json_t *totals = json_object_get(report, "totals");
    return number_of(totals, "allocations") || number_of(totals, "copies") ||
           number_of(totals, "launches");
}

void verdict_apply(json_t *report)
{
    if (has(json_object_get(report, "verdict"), "passed") && !verdict_is_asked_for() &&
        !options.suppressions[0])
        return;
    json_t *reasons = json_array();
    check_findings(json_object_get(report, "summary"), reasons);
    check_budgets(report, reasons);
    if (!json_is_true(json_object_get(report, "complete")))
        append_text(reasons, "the report is incomplete");
    if (options.require_gpu && !used_gpu(report))
        append_text(reasons, "no process used a GPU");
    json_object_set_new(
        report, "verdict",
        json_pack("{sbso}", "passed", !json_array_size(reasons), "reasons", reasons));
}
