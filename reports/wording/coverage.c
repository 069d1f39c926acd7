/* Reads the report's mode, its list of checks and its totals. */
#include "reports/wording/coverage.h"

#include "core/base/compiler.h"
#include "reports/support/fail.h"
#include "reports/symbols/rules.h"
#include "reports/wording/kernel_coverage.h"
#include "reports/wording/wording.h"

#include <stdlib.h>
#include <string.h>

static bool maps_variables(const struct report *report)
{
    FOR_EACH(row, report->traffic_sites) {
        if (begins_with(or_empty(row->site.call), "target"))
            return true;
    }
    return false;
}

/* The checks that need an option, each with the setting that turns it on. */
static const struct {
    const char *option, *subject, *setting;
    bool (*applies)(const struct report *report); /* NULL if it always does */
} optional_checks[] = {
    {"red_zones", "Kernels that write past the end of a block", "mode=strict"},
    {"poison", "Downloads of memory that kernels left unwritten", "mode=strict"},
    {"early_reads", "Host reads of a download that is not over", "mode=strict"},
    {"stale_data", "Stale copies of mapped variables", "mode=strict", maps_variables},
    {"kernel_bounds", "The bounds of each access inside a kernel", "mode=deep"},
    {"kernel_init", "Kernels' reads of memory that nothing wrote", "mode=deep"},
    {"kernel_races", "Races on shared memory", "mode=deep"},
    {"content_hashes", "Copies of data that is already there", "content_hashes=1"},
};

char *coverage_of_padding(const struct strict_counts *strict)
{
    double guarded = (double)strict->guarded, zoned = (double)strict->zoned;
    double blocks = guarded + zoned + (double)strict->plain;
    if (blocks <= 0)
        return NULL;
    return format("Of %.0f block%s, %.0f%% had guard pages and %.0f%% more had red zones", blocks,
                  blocks > 1 ? "s" : "", 100 * guarded / blocks, 100 * zoned / blocks);
}

/* The reports of early builds list no checks, and then the mode decides. */
static bool has_check(const struct report *report, const char *option)
{
    return report->checks.is_present
               ? texts_contain(report->checks, option)
               : report->mode == REPORT_OF_STRICT && !strstr(option, "kernel_");
}

bool coverage_includes_leaks(const struct report *report)
{
    FOR_EACH(finding, report->findings) {
        if (finding->kind == FINDING_CRASH || finding->reason == REASON_HELD_AT_EXIT_KILLED ||
            finding->reason == REASON_HELD_AT_EXIT_FAULT ||
            finding->reason == REASON_HELD_AT_EXIT_MALLOC ||
            finding->reason == REASON_HELD_AT_EXIT_UNCHECKED)
            return false;
    }
    return !report->process.running;
}

static void add_calls(struct storage *storage, const struct report *report, struct texts *checked)
{
    const struct totals *totals = &report->totals;
    texts_add(storage, checked, "%s and %s", wording_count(totals->allocations, "allocation").text,
              wording_count(totals->frees, "free").text);
    texts_add(storage, checked, "The bounds and order of %lld %s", totals->copies,
              totals->copies == 1 ? "copy" : "copies");
    texts_add(storage, checked, "The arguments and order of %s",
              wording_count(totals->launches, "launch").text);
    FOR_EACH(usage, report->memory) {
        FOR_EACH(pool, usage->pools) {
            texts_add_once(
                storage, checked,
                storage_format(storage, "Each allocation in the pool of %s", pool->name));
        }
    }
}

struct coverage coverage_of(struct storage *storage, const struct report *report)
{
    struct coverage coverage = {0};
    if (!report_processes(report)) {
        texts_add(storage, &coverage.unchecked, "Everything: %s",
                  report->complete ? NO_GPU_CALL : "no process left a report");
        return coverage;
    }
    add_calls(storage, report, &coverage.checked);
    if (coverage_includes_leaks(report))
        texts_add(storage, &coverage.checked, "Leaks");
    else
        texts_add(storage, &coverage.unchecked,
                  "Leaks, where a process did not reach its end or could not be searched");
    for (size_t i = 0; i < LENGTH(optional_checks); i++) {
        if (optional_checks[i].applies && !optional_checks[i].applies(report))
            continue;
        if (has_check(report, optional_checks[i].option))
            texts_add(storage, &coverage.checked, "%s", optional_checks[i].subject);
        else
            texts_add(storage, &coverage.unchecked, "%s (needs %s)", optional_checks[i].subject,
                      optional_checks[i].setting);
    }
    char *padding = report->strict ? coverage_of_padding(report->strict) : NULL;
    if (padding)
        APPEND(storage, coverage.checked, storage_take_text(storage, padding));
    char *share = kernel_coverage_share(report);
    if (share)
        APPEND(storage, coverage.checked, storage_take_text(storage, share));
    struct texts gaps = kernel_coverage_gaps(storage, report);
    FOR_EACH(gap, gaps) {
        APPEND(storage, coverage.unchecked, *gap);
    }
    return coverage;
}

/* A notice that begins with a module's path says that the file is gone, which -g would not help. */
static bool is_missing(const struct report *report, const char *path)
{
    FOR_EACH(notice, report->notices) {
        if (begins_with(*notice, path))
            return true;
    }
    return false;
}

static bool lacks_lines(const struct report *report, const struct frame *frame)
{
    static const enum rule_kind foreign[] = {RULE_RUNTIME, RULE_LIBRARY, RULE_PLUMBING,
                                             RULE_PACKAGE, RULE_STARTUP, RULE_INTERPRETER};
    if (frame->line.is_set || !frame->module || !frame->path.text)
        return false;
    for (size_t i = 0; i < LENGTH(foreign); i++)
        if (rules_built_in(foreign[i], frame))
            return false;
    return !is_missing(report, frame->path.text);
}

static bool has_kernel_fault(const struct report *report)
{
    FOR_EACH(finding, report->findings) {
        if (finding->kernel && finding->severity == SEVERITY_ERROR &&
            !same_text(finding->kernel, REGION_KERNEL) &&
            (finding->kind == FINDING_KERNEL_FAULT || finding->kind == FINDING_OUT_OF_BOUNDS))
            return true;
    }
    return false;
}

static bool lacks_lines_inside(const struct report *report)
{
    FOR_EACH(finding, report->findings) {
        if (finding->stacks[ROLE_INSIDE].count && !finding->stacks[ROLE_INSIDE].items->line.is_set)
            return true;
    }
    return false;
}

struct texts coverage_hints(struct storage *storage, const struct report *report)
{
    enum { MOST_MODULES = 3 };
    struct texts hints = {0};
    FOR_EACH(finding, report->findings) {
        const struct frame *frame = stack_top(finding->stacks[ROLE_AT]);
        if (finding->severity != SEVERITY_NOTE && hints.count < MOST_MODULES &&
            lacks_lines(report, frame))
            texts_add_once(
                storage, &hints,
                storage_format(storage,
                               "build %s with -g, and do not strip it, to get source lines",
                               frame->module));
    }
    if (report->mode == REPORT_OF_WATCH && report->totals.launches &&
        !has_check(report, "red_zones"))
        texts_add(storage, &hints,
                  "--mode=strict finds more, such as kernels that overrun a block");
    if (report->mode == REPORT_OF_STRICT && !has_check(report, "kernel_bounds") &&
        has_kernel_fault(report))
        texts_add(storage, &hints, "--mode=deep names the line inside the kernel");
    if (lacks_lines_inside(report))
        texts_add(
            storage, &hints,
            "build the kernels with -lineinfo (clang: -gline-tables-only), to get the line inside");
    return hints;
}
