/* Lays a report out for a terminal or a log. */
#include "reports/formats/text.h"

#include "reports/analysis/triage.h"
#include "reports/analysis/verdict.h"
#include "reports/formats/text_findings.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/terminal.h"
#include "reports/wording/captions.h"
#include "reports/wording/wording.h"

#include <string.h>

enum { MOST_FINDINGS = 40, MOST_NOTES = 8, MOST_SITES = 3 };

/* A framework has dozens of sites, none of which the user can act on: one line for each. */
static void print_owners(FILE *out, const char *prefix, const json_t *findings)
{
    json_t *owners = json_object(), *sum = NULL;
    FOR_EACH(finding, findings) {
        if (!has(finding, "owner"))
            continue;
        if (!has(owners, text_of(finding, "owner")))
            json_object_set_new(owners, text_of(finding, "owner"), json_object());
        sum = json_object_get(owners, text_of(finding, "owner"));
        add_number(sum, "bytes", finding);
        add_number(sum, "count", finding);
    }
    const char *owner = NULL;
    json_object_foreach(owners, owner, sum) {
        line(out, "%s NOTE held-at-exit: %s keeps %s in %lld blocks and resources", prefix, owner,
             wording_size(number_of(sum, "bytes")).text, number_of(sum, "count"));
    }
    if (json_object_size(owners))
        fputc('\n', out);
    json_decref(owners);
}

/* What a program held when an error ended it would only bury that error. */
static bool follows_from_end(const json_t *finding, const json_t *findings)
{
    return finding_is_leftover(finding) &&
           field_is(json_array_get(findings, 0), "severity", "error") &&
           (field_is(finding, "reason", "fault") || field_is(finding, "reason", "killed"));
}

static void print_findings(FILE *out, const char *prefix, const json_t *findings)
{
    size_t shown[2] = {0}, left_out = 0;
    FOR_EACH(finding, findings) {
        bool is_note = field_is(finding, "severity", "note");
        if (has(finding, "owner") || follows_from_end(finding, findings))
            continue;
        if (shown[is_note]++ < (is_note ? MOST_NOTES : MOST_FINDINGS))
            text_finding(out, prefix, finding);
        else
            left_out++;
    }
    if (left_out)
        line(out, "%s %zu lesser findings are left out here; json=PATH writes them all", prefix,
             left_out);
    print_owners(out, prefix, findings);
}

static void print_usage(FILE *out, const json_t *usage)
{
    char *place = caption_of_place(usage, "space", "device");
    line(out, "%-24s %10s %10s", place, wording_size(number_of(usage, "peak")).text,
         wording_size(number_of(usage, "at_exit")).text);
    free(place);
    const json_t *owners = json_object_get(usage, "owners");
    FOR_EACH(owner, owners) {
        if (json_array_size(owners) > 1 || !field_is(owner, "owner", "the program"))
            line(out, "  %-22s %10s %10s", text_of(owner, "owner"),
                 wording_size(number_of(owner, "bytes")).text,
                 wording_size(number_of(owner, "at_exit")).text);
    }
}

static void print_memory(FILE *out, const json_t *report)
{
    const json_t *memory = json_object_get(report, "memory"), *fullest = json_array_get(memory, 0);
    if (!fullest)
        return;
    coloured_line(out, BOLD, "%-24s %10s %10s",
                  has(report, "job") ? "Memory, fullest process" : "Memory", "peak",
                  has(json_object_get(report, "process"), "running") ? "now" : "at exit");
    FOR_EACH(usage, memory) {
        print_usage(out, usage);
        if (number_of(usage, "peak") > number_of(fullest, "peak"))
            fullest = usage;
    }
    char *place = caption_of_place(fullest, "space", "device");
    line(out, "The peak of %s was held by", place);
    text_sites(out, json_object_get(fullest, "peak_holders"), MOST_SITES);
    fputc('\n', out);
    free(place);
}

static void print_pairs(FILE *out, const char *title, const json_t *rows)
{
    if (json_array_size(rows))
        coloured_line(out, BOLD, "%-24s %10s %10s %10s", title, "count", "bytes", "host time");
    FOR_EACH(row, rows) {
        char *pair = caption_of_pair(row);
        line(out, "%-24s %10lld %10s %10s", pair, number_of(row, "copies"),
             wording_size(number_of(row, "bytes")).text,
             number_of(row, "nanoseconds") ? wording_time(number_of(row, "nanoseconds")).text : "");
        free(pair);
    }
}

static void print_traffic(FILE *out, const json_t *report)
{
    print_pairs(out, "Copies", json_object_get(report, "traffic_by_device"));
    print_pairs(out, "Prefetches", json_object_get(report, "prefetches"));
    if (!json_array_size(json_object_get(report, "traffic_sites")))
        return;
    line(out, "Most was copied by");
    text_sites(out, json_object_get(report, "traffic_sites"), MOST_SITES);
    fputc('\n', out);
}

static void print_job(FILE *out, const json_t *job)
{
    if (!json_array_size(json_object_get(job, "spread")))
        return;
    char *title = format("Over %s", wording_count(number_of(job, "processes"), "process").text);
    coloured_line(out, BOLD, "%-24s %10s %10s %10s   %s", title, "minimum", "median", "maximum",
                  "outlier");
    FOR_EACH(row, json_object_get(job, "spread")) {
        line(out, "%-24s %10s %10s %10s   %s", text_of(row, "name"),
             wording_size(number_of(row, "minimum")).text,
             wording_size(number_of(row, "median")).text,
             wording_size(number_of(row, "maximum")).text, text_of(row, "outlier"));
    }
    fputc('\n', out);
    free(title);
}

static void print_suppressions(FILE *out, const char *prefix, const json_t *rows)
{
    size_t unused = 0;
    FOR_EACH(row, rows) {
        unused += !number_of(row, "count");
        if (number_of(row, "count"))
            line(out, "%s SUPPRESSED %s by %s:%s", prefix,
                 wording_count(number_of(row, "count"), "time").text, text_of(row, "kind"),
                 text_of(row, "pattern"));
    }
    if (unused)
        line(out, "%s %s matched nothing", prefix,
             wording_count((json_int_t)unused, "suppression").text);
}

static void print_summary(FILE *out, const char *prefix, const json_t *report)
{
    const json_t *process = json_object_get(report, "process"),
                 *strict = json_object_get(report, "strict");
    int signal = (int)number_of(process, "signal");
    FOR_EACH(notice, json_object_get(report, "notices")) {
        line(out, "%s NOTICE %s", prefix, string_of(notice));
    }
    double guarded = (double)number_of(strict, "guarded"),
           zoned = (double)number_of(strict, "zoned");
    double blocks = guarded + zoned + (double)number_of(strict, "plain");
    if (blocks > 0)
        line(out, "%s Of %.0f block%s, %.0f%% had guard pages and %.0f%% more had red zones",
             prefix, blocks, blocks > 1 ? "s" : "", 100 * guarded / blocks, 100 * zoned / blocks);
    if (signal)
        line(out, "%s The process is ending by signal %d (%s)", prefix, signal, strsignal(signal));
    if (has(process, "rank"))
        line(out, "%s This is rank %lld", prefix, number_of(process, "rank"));
    if (has(process, "running"))
        line(out, "%s The process is still running, so leaks are not judged yet", prefix);
    char *summary = caption_of_summary(report);
    coloured_line(out, verdict_passed(report) ? GREEN : RED, "%s SUMMARY %s", prefix, summary);
    free(summary);
    FOR_EACH(reason, json_object_get(json_object_get(report, "verdict"), "reasons")) {
        if (verdict_is_asked_for())
            coloured_line(out, RED, "%s FAILED: %s", prefix, string_of(reason));
    }
}

void text_render(const json_t *report, FILE *out)
{
    const json_t *process = json_object_get(report, "process");
    char *prefix = has(report, "job") || !number_of(process, "pid")
                       ? format("==spacesan==")
                       : format("==spacesan %lld==", number_of(process, "pid"));
    print_findings(out, prefix, json_object_get(report, "findings"));
    print_memory(out, report);
    print_traffic(out, report);
    print_job(out, json_object_get(report, "job"));
    print_suppressions(out, prefix, json_object_get(report, "suppressions"));
    print_summary(out, prefix, report);
    free(prefix);
}
