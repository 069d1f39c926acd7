/* Calls the steps of the analysis in their order. */
#include "reports/analysis/assemble.h"

#include "reports/analysis/pragmas.h"
#include "reports/analysis/suppressions.h"
#include "reports/analysis/tables.h"
#include "reports/analysis/triage.h"
#include "reports/analysis/verdict.h"
#include "reports/symbols/dwarf.h"
#include "reports/wording/remedies.h"

#include <stdlib.h>

static void add_unchecked_kernels(struct report *report, struct unchecked_kernels raws)
{
    struct index index = {0};
    FOR_EACH(raw, raws) {
        char *name = demangle(raw->kernel);
        report_add_unchecked(report, &index,
                             (struct unchecked_kernel){name, raw->reason, raw->launches});
        free(name);
    }
    index_clear(&index);
}

struct report *report_build(struct storage *storage, struct record *record)
{
    struct report *report = report_new(storage);
    report->complete = record->head.complete;
    report->mode = record->head.mode;
    report->checks = record->head.checks;
    report->process = record->head.process;
    report->notices = record->head.notices;
    report->totals = record->head.totals;
    report->strict = record->head.strict;
    add_unchecked_kernels(report, record->head.unchecked_kernels);
    struct shared_stacks shared = {0};
    struct resolver resolver = {.report = report, .modules = record->modules, .shared = &shared};
    tables_add_memory(resolver, record->memory);
    report->findings = triage_findings(resolver, record->findings);
    tables_add_traffic(resolver, record->traffic_sites);
    index_clear(&shared.index);
    return report;
}

static struct summary summarise(struct findings findings)
{
    struct summary summary = {0};
    FOR_EACH(finding, findings) {
        summary.counts[finding->severity]++;
        if (finding->kind == FINDING_LEAK) {
            summary.leaked_bytes = sum_of(summary.leaked_bytes, finding->bytes);
            summary.leaked_blocks = sum_of(summary.leaked_blocks, finding->count);
        }
    }
    return summary;
}

void report_finish(struct report *report, const struct options *settings)
{
    suppressions_apply(report, settings->suppressions);
    pragmas_join_findings(report);
    FOR_EACH(finding, report->findings) {
        remedies_apply(report->storage, finding); /* which the first release did not store */
        if (finding->may_be != FINDING_KIND_COUNT)
            report_add_gap(report,
                           "the program's malloc is not glibc's, so leaks cannot be proved and "
                           "are only notes; run it with glibc's to check them");
    }
    report->summary = summarise(report->findings);
    verdict_apply(report, settings);
}
