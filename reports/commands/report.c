/* spacesan report: shows a raw record or a stored report. */
#include "core/interface/kinds.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/load.h"
#include "reports/analysis/triage.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/formats/output.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/sources.h"

static const char usage[] =
    "Usage: spacesan report [FLAG]... FILE\n"
    "Prints a raw record or a JSON report as text. FILE may be - for standard input.\n\n"
    "  --quiet\n      Only write the files that other flags name.\n"
    "  --count\n      Only print how many occurrences there are of findings other than notes.\n";

static int print_count(const json_t *report)
{
    json_t *sum = json_object();
    FOR_EACH(finding, json_object_get(report, "findings")) {
        if (finding_severity(finding) != SEVERITY_NOTE ||
            (has(finding, "expected") && !has(finding, "owner")))
            add_number(sum, "count", finding);
    }
    printf("%lld\n", number_of(sum, "count"));
    json_decref(sum);
    return 0;
}

int command_report(int count, char **arguments)
{
    const char *is_quiet = NULL, *only_counts = NULL, *from_library = NULL;
    const struct own_flag own[] = {{"quiet", false, &is_quiet},
                                   {"count", false, &only_counts},
                                   {LIBRARY_FLAG, true, &from_library},
                                   {NULL}};
    if (flags_read(count, arguments, (struct syntax){usage, KEYS(OUTPUT_FLAGS), own}) != 1)
        fail("report takes one file; see spacesan report --help");
    char *problem = NULL;
    json_t *document = load_document(arguments[0], &problem);
    if (!document)
        fail("%s", problem);
    if (from_library)
        sources_trust_records();
    /* Only the library has siblings that write at the same time. */
    json_int_t run_start = from_library ? number_of(document, "run_start") : 0;
    json_t *report = load_as_report(document);
    report_finish(report);
    int status = only_counts ? print_count(report) : output_report(report, run_start, !is_quiet);
    json_decref(report);
    return status;
}
