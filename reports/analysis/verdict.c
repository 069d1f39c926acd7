/*
 * Holds a report against the options, against its stored verdict, and against a baseline. A stored
 * verdict has its reasons only as sentences, so they are recognised by the words that are written
 * here.
 */
#include "reports/analysis/verdict.h"

#include "reports/wording/wording.h"

#include <signal.h>
#include <string.h>

#define INCOMPLETE "the report is incomplete"
#define CRASHED "a process crashed, so it was not checked to its end"
#define UNFINISHED "the process had not ended"
#define OVER_PEAK "over max_peak="
#define OVER_COPIED "over max_copied="

/* The severities that can fail a verdict. The choices of fail_on have the same order. */
static const struct {
    const char *noun, *suffix;
} levels[] = {
    [SEVERITY_ERROR] = {"error", ""},
    [SEVERITY_WARNING] = {"warning", ""},
    [SEVERITY_ADVICE] = {"piece", " of advice"},
};
enum { NO_LEVEL = -1, LEVELS = sizeof levels / sizeof *levels };

bool is_crash_signal(long long number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

bool verdict_reason_is_budget(const char *reason)
{
    return strstr(reason, OVER_PEAK) || strstr(reason, OVER_COPIED);
}

/* The severity that a reason such as "2 warnings" counts, or NO_LEVEL. */
static int level_of(const char *reason)
{
    const char *noun = reason + strspn(reason, "0123456789 ");
    for (int i = 0; i < LEVELS; i++)
        if (noun > reason && begins_with(noun, levels[i].noun))
            return i;
    return NO_LEVEL;
}

static void add_stored_reasons(struct storage *storage, struct texts *reasons,
                               const struct verdict *stored)
{
    if (!stored)
        return;
    FOR_EACH(reason, stored->reasons) {
        texts_add_once(storage, reasons, *reason);
    }
    if (!stored->passed && !stored->reasons.count)
        texts_add_once(storage, reasons, "a stored verdict is a failure");
}

/*
 * Whether a stored reason gives way to the present verdict. A count of findings does if the
 * findings are judged again, and an exceeded budget only if a new budget is given.
 */
static bool is_judged_again(const char *reason, const struct report *report, bool has_baseline,
                            const struct options *settings)
{
    int level = level_of(reason);
    if (level != NO_LEVEL)
        return has_baseline || settings->suppressions[0] || report->summary.counts[level];
    return (settings->max_peak && strstr(reason, OVER_PEAK)) ||
           (settings->max_copied && strstr(reason, OVER_COPIED)) || same_text(reason, CRASHED);
}

static void check_findings(const struct report *report, struct texts stored, long mildest,
                           struct texts *reasons)
{
    FOR_EACH(reason, stored) {
        if (level_of(*reason) > mildest)
            mildest = level_of(*reason);
    }
    for (int i = 0; i < LEVELS && i <= mildest; i++)
        if (report->summary.counts[i])
            texts_add(report->storage, reasons, "%s%s",
                      wording_count(report->summary.counts[i], levels[i].noun).text,
                      levels[i].suffix);
}

static void check_budgets(const struct report *report, const struct options *settings,
                          struct texts *reasons)
{
    FOR_EACH(usage, report->memory) {
        if (settings->max_peak && usage->peak > settings->max_peak)
            texts_add(report->storage, reasons, "the peak of %s memory, %s, is " OVER_PEAK "%s",
                      space_name(usage->place.space), wording_size(usage->peak).text,
                      wording_size(settings->max_peak).text);
    }
    long long copied = report_copied_bytes(report);
    if (settings->max_copied && copied > settings->max_copied)
        texts_add(report->storage, reasons, "the %s copied are " OVER_COPIED "%s",
                  wording_size(copied).text, wording_size(settings->max_copied).text);
}

static long long count_crashes(const struct report *report)
{
    return report->job ? report->job->crashes.value : is_crash_signal(report->process.signal.value);
}

/* A crash is excused if any finding but a leak was suppressed, as a test that expects it does. */
static bool has_unexcused_crash(const struct report *report)
{
    FOR_EACH(finding, report->findings) {
        if (finding->kind == FINDING_CRASH && finding->severity == SEVERITY_ERROR)
            return true;
    }
    FOR_EACH(row, report->suppressions) {
        if (row->count && finding_kind_named(row->kind) != FINDING_LEAK)
            return false;
    }
    return count_crashes(report) != 0;
}

/* A program that falls back to the host may still allocate and copy through the runtime. */
static bool used_gpu(const struct report *report)
{
    FOR_EACH(usage, report->memory) {
        if (usage->place.space != SPACE_HOST)
            return true;
    }
    FOR_EACH(row, report->traffic[TRAFFIC_BY_SPACE]) {
        if (row->from.space != SPACE_HOST || row->to.space != SPACE_HOST)
            return true;
    }
    return report->totals.launches;
}

/* A stored report of a process tree may not say how the members of the tree ended. */
static bool has_more_failures(const struct report *report, const struct report *baseline)
{
    if (baseline->job && !baseline->failures.is_set)
        return process_has_failed(&report->process) && !process_has_failed(&baseline->process);
    return report_failures(report) > report_failures(baseline);
}

/* What the run did less of than the baseline, or NULL. */
static const char *shortfall(const struct report *report, const struct report *baseline)
{
    if (used_gpu(baseline) && !used_gpu(report))
        return "it used no GPU";
    if (baseline->totals.launches && !report->totals.launches)
        return "it launched no kernel";
    if (report_processes(report) < report_processes(baseline))
        return "fewer processes used a GPU";
    if (baseline->mode == REPORT_OF_STRICT && report->mode != REPORT_OF_STRICT &&
        report->mode != REPORT_OF_DEEP)
        return "it was not in strict mode";
    if (baseline->mode == REPORT_OF_DEEP && report->mode != REPORT_OF_DEEP)
        return "it was not in deep mode";
    if (baseline->totals.launches_checked.value && !report->totals.launches_checked.value)
        return "no kernel was checked inside";
    if (has_more_failures(report, baseline))
        return "its program failed or was terminated";
    return NULL;
}

struct texts verdict_reasons(const struct report *report, const struct report *baseline,
                             const struct options *settings)
{
    struct storage *storage = report->storage;
    struct texts reasons = {0}, stored = {0};
    add_stored_reasons(storage, &stored, report->verdict);
    if (!baseline)
        check_findings(report, stored, settings->fail_on, &reasons);
    else if (shortfall(report, baseline))
        texts_add(storage, &reasons, "the new run checked less: %s", shortfall(report, baseline));
    check_budgets(report, settings, &reasons);
    if (has_unexcused_crash(report) && (baseline || !report->summary.counts[SEVERITY_ERROR]))
        texts_add_once(storage, &reasons, CRASHED);
    if (report->process.running)
        texts_add_once(storage, &reasons, UNFINISHED);
    if (!report->complete)
        texts_add_once(storage, &reasons, INCOMPLETE);
    if (settings->require_gpu && !used_gpu(report))
        texts_add_once(storage, &reasons, "no process used a GPU");
    FOR_EACH(reason, stored) {
        if (!is_judged_again(*reason, report, baseline, settings))
            texts_add_once(storage, &reasons, *reason);
    }
    return reasons;
}

void verdict_apply(struct report *report, const struct options *settings)
{
    struct texts reasons = verdict_reasons(report, NULL, settings);
    struct verdict verdict = {.passed = !reasons.count, .reasons = reasons};
    report->verdict = storage_copy(report->storage, &verdict, sizeof verdict);
}

void verdict_inherit(struct report *job_report, const struct report *report)
{
    if (!job_report->verdict)
        job_report->verdict = storage_allocate(job_report->storage, 1, sizeof(struct verdict));
    add_stored_reasons(job_report->storage, &job_report->verdict->reasons, report->verdict);
    job_report->verdict->passed = !job_report->verdict->reasons.count;
    if (count_crashes(report))
        optional_add(&job_report->job->crashes, optional_of(count_crashes(report)));
}
