/* Lists the findings with their fingerprints and locations, and puts the verdict into words. */
#include "reports/analysis/overview.h"

#include "reports/analysis/fingerprints.h"
#include "reports/support/checkouts.h"
#include "reports/support/fail.h"
#include "reports/symbols/locations.h"
#include "reports/wording/captions.h"
#include "reports/wording/coverage.h"
#include "reports/wording/wording.h"

#include <string.h>
#include <unistd.h>

static void list_findings(struct overview *overview, struct findings findings,
                          struct listed_finding listed, long fail_on)
{
    FOR_EACH(finding, findings) {
        listed.finding = finding;
        listed.fails = !listed.is_gone && (long)finding->severity <= fail_on;
        listed.location = location_of_finding(finding);
        APPEND(overview->storage, overview->findings, listed);
    }
}

static void list_changes(struct overview *overview, const struct changes *changes, long fail_on)
{
    list_findings(overview, changes->new, (struct listed_finding){.change = "new"}, fail_on);
    list_findings(overview, changes->worse, (struct listed_finding){.change = "worse"}, fail_on);
    list_findings(overview, changes->fixed,
                  (struct listed_finding){.change = "fixed", .is_gone = true}, fail_on);
    list_findings(overview, changes->unchecked,
                  (struct listed_finding){.change = "not checked", .is_gone = true}, fail_on);
}

static void add_fingerprints(struct overview *overview)
{
    struct finding_references findings = {0};
    FOR_EACH(listed, overview->findings) {
        APPEND(overview->storage, findings, listed->finding);
    }
    struct texts fingerprints = fingerprints_of(overview->storage, findings);
    for (size_t i = 0; i < findings.count; i++)
        overview->findings.items[i].fingerprint = fingerprints.items[i];
}

/* Only needless copies count as wasted bytes. Other advice is about memory or slow copies. */
static void add_sums(struct overview *overview)
{
    FOR_EACH(finding, overview->report->findings) {
        if (finding->severity != SEVERITY_ADVICE)
            continue;
        overview->wasted_nanoseconds =
            sum_of(overview->wasted_nanoseconds, finding->nanoseconds.value);
        if (finding->kind == FINDING_DUPLICATE_COPY || finding->kind == FINDING_ROUND_TRIP ||
            finding->kind == FINDING_UNUSED_COPY)
            overview->wasted_bytes = sum_of(overview->wasted_bytes, finding->bytes);
        if (finding->kind == FINDING_GROWTH)
            overview->grown_bytes = sum_of(overview->grown_bytes, finding->bytes);
    }
}

static const char *ending_of(struct storage *storage, const struct report *report)
{
    const struct process *process = &report->process;
    if (process->running)
        return "was still running";
    const char *own =
        storage_take_text(storage, caption_of_ending(process->status, process->signal));
    if (process_has_failed(process) || !report_failures(report))
        return own;
    return storage_format(storage, "had %s that failed",
                          wording_count(report_failures(report), "process").text);
}

static const char *failure_of(struct storage *storage, struct texts reasons)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    FOR_EACH(reason, reasons) {
        fprintf(out, "%s%s", reason == reasons.items ? "Failed: " : "; ", *reason);
    }
    return storage_take_text(storage, text_stream_close(&text));
}

static void judge_report(struct overview *overview)
{
    struct storage *storage = overview->storage;
    const struct report *report = overview->report;
    long long warnings = report->summary.counts[SEVERITY_WARNING];
    overview->summary = storage_take_text(storage, caption_of_summary(report));
    overview->reasons = report->verdict->reasons;
    overview->standing = STANDING_DOUBTFUL;
    if (!report_has_passed(report)) {
        overview->standing = STANDING_FAILED;
        overview->headline = failure_of(storage, overview->reasons);
    } else if (!report_processes(report)) {
        overview->headline = "Nothing was checked: " NO_GPU_CALL;
    } else if (report_failures(report) || process_has_failed(&report->process)) {
        overview->headline =
            storage_format(storage, "No error was found, but the program %s", overview->ending);
    } else if (warnings) {
        overview->headline =
            storage_format(storage, "Passed, with %s", wording_count(warnings, "warning").text);
    } else {
        overview->standing = STANDING_PASSED;
        overview->headline =
            report->summary.counts[SEVERITY_ADVICE] ? "Passed, with advice" : "Passed";
    }
}

static void judge_changes(struct overview *overview)
{
    const struct changes *changes = overview->changes;
    long long count = (long long)changes->regressions.count;
    overview->summary =
        storage_format(overview->storage, "%zu new, %zu worse, %zu fixed", changes->new.count,
                       changes->worse.count, changes->fixed.count);
    overview->reasons = changes->regressions;
    overview->standing = count ? STANDING_FAILED : STANDING_PASSED;
    overview->headline = count ? storage_format(overview->storage, "Failed: %s",
                                                wording_count(count, "regression").text)
                               : "Passed: no regression";
}

/* The checkout around the run's folder or, if the program ran outside any, around a source. */
static const char *find_source_root(const struct overview *overview, const char *chosen)
{
    struct storage *storage = overview->storage;
    char *current = getcwd(NULL, 0);
    const char *here = current ? storage_adopt(storage, current) : "/";
    if (*chosen)
        return path_tidied(storage, *chosen == '/'
                                        ? chosen
                                        : storage_adopt(storage, format("%s/%s", here, chosen)));
    const char *began = overview->report->process.directory.bytes;
    began = began && *began == '/' ? began : here;
    const char *root = checkout_around(storage, began);
    FOR_EACH(listed, overview->findings) {
        if (!root && frame_is_own(listed->location))
            root = checkout_around(storage, listed->location->file.bytes);
    }
    return root ? root : path_tidied(storage, began);
}

struct overview overview_of(struct showing showing)
{
    struct overview overview = {
        .storage = storage_new(), .report = showing.report, .changes = showing.changes};
    overview.ending = ending_of(overview.storage, showing.report);
    if (showing.changes) {
        list_changes(&overview, showing.changes, showing.settings->fail_on);
        judge_changes(&overview);
    } else {
        list_findings(&overview, showing.report->findings, (struct listed_finding){0},
                      showing.settings->fail_on);
        judge_report(&overview);
    }
    add_fingerprints(&overview);
    add_sums(&overview);
    overview.source_root = find_source_root(&overview, showing.settings->source_root);
    return overview;
}

void overview_free(struct overview *overview)
{
    storage_free(overview->storage);
}

struct path overview_file(const struct overview *overview, const struct frame *frame)
{
    const char *path = frame->line.is_set ? frame->file.bytes : frame->path.bytes;
    if (!*or_empty(path))
        return (struct path){0};
    path = path_tidied(overview->storage, path);
    const char *within = path_within(overview->storage, overview->source_root, path);
    return path_of(overview->storage, within ? within : path);
}

const char *overview_position(const struct overview *overview, const struct frame *frame)
{
    if (!frame->line.is_set)
        return storage_take_text(overview->storage, caption_of_position(frame));
    return storage_format(overview->storage, "%s:%lld",
                          or_empty(overview_file(overview, frame).text), frame->line.value);
}

bool listed_finding_is_open(const struct listed_finding *listed)
{
    return !listed->is_gone && listed->finding->severity != SEVERITY_NOTE;
}
