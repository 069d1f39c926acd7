/* Lays a report out for a terminal or a log. */
#include "reports/formats/text.h"

#include "reports/analysis/verdict.h"
#include "reports/formats/text_findings.h"
#include "reports/support/fail.h"
#include "reports/support/terminal.h"
#include "reports/wording/captions.h"
#include "reports/wording/coverage.h"
#include "reports/wording/kernel_coverage.h"
#include "reports/wording/wording.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 40, MOST_NOTES = 8 };

static void print_owner(FILE *out, const char *prefix, struct findings findings, const char *owner)
{
    long long bytes = 0, count = 0;
    FOR_EACH(finding, findings) {
        if (finding->owner && same_text(finding->owner, owner)) {
            bytes = sum_of(bytes, finding->bytes);
            count = sum_of(count, finding->count);
        }
    }
    line(out, "%s NOTE held-at-exit: %s keeps %s in %lld %s", prefix, owner,
         wording_size(bytes).text, count,
         count == 1 ? "block or resource" : "blocks and resources");
}

/* Prints one line for each owner, since the user can act on none of a framework's many sites. */
static void print_owners(FILE *out, const char *prefix, struct findings findings)
{
    struct index owners = {0};
    FOR_EACH(finding, findings) {
        if (finding->owner && index_add(&owners, format("%s", finding->owner)))
            print_owner(out, prefix, findings, finding->owner);
    }
    if (owners.entries)
        fputc('\n', out);
    index_clear(&owners);
}

/* Notes on what a program still held when an error ended it would only bury that error. */
static bool follows_from_end(const struct finding *finding, const struct finding *worst)
{
    return worst->severity == SEVERITY_ERROR && (finding->reason == REASON_HELD_AT_EXIT_FAULT ||
                                                 finding->reason == REASON_HELD_AT_EXIT_KILLED);
}

static void print_findings(FILE *out, const char *prefix, struct findings findings)
{
    size_t notes = 0, others = 0, left_out = 0;
    FOR_EACH(finding, findings) {
        if (finding->owner || follows_from_end(finding, &findings.items[0]))
            continue;
        if (finding->severity == SEVERITY_NOTE ? notes++ < MOST_NOTES : others++ < MOST_FINDINGS)
            text_finding(out, prefix, finding);
        else
            left_out++;
    }
    if (left_out)
        line(out, "%s %zu lesser findings are left out here; json=PATH writes them all", prefix,
             left_out);
    print_owners(out, prefix, findings);
}

static void print_usage(FILE *out, const struct usage *usage)
{
    char *place = caption_of_place(usage->place);
    line(out, "%-24s %10s %10s", place, wording_size(usage->peak).text,
         wording_size(usage->at_exit).text);
    free(place);
    FOR_EACH(share, usage->owners) {
        if (usage->owners.count > 1 || !same_text(share->owner, THE_PROGRAM))
            line(out, "  %-22s %10s %10s", share->owner, wording_size(share->bytes).text,
                 wording_size(share->at_exit).text);
    }
    FOR_EACH(pool, usage->pools) {
        char *caption = caption_of_pool(pool);
        line(out, "  %s", caption);
        free(caption);
    }
}

static void end_table(FILE *out, size_t left_out)
{
    if (left_out)
        line(out, "  %-14s ... %zu more; rows=N shows them", "", left_out);
    fputc('\n', out);
}

static void print_memory(FILE *out, const struct report *report, size_t rows)
{
    if (!report->memory.count)
        return;
    const struct usage *fullest = &report->memory.items[0];
    coloured_line(out, BOLD, "%-24s %10s %10s", report->job ? "Memory, fullest process" : "Memory",
                  "peak", report->process.running ? "now" : "at exit");
    FOR_EACH(usage, report->memory) {
        print_usage(out, usage);
        if (usage->peak > fullest->peak)
            fullest = usage;
    }
    char *place = caption_of_place(fullest->place);
    line(out, "The peak of %s was held by", place);
    end_table(out, text_holders(out, fullest->peak_holders, rows));
    free(place);
}

static void print_pairs(FILE *out, const char *title, struct traffic_rows rows)
{
    if (rows.count)
        coloured_line(out, BOLD, "%-24s %10s %10s %10s", title, "count", "bytes", "host time");
    FOR_EACH(row, rows) {
        char *pair = caption_of_pair(row);
        line(out, "%-24s %10lld %10s %10s", pair, row->copies, wording_size(row->bytes).text,
             row->nanoseconds ? wording_time(row->nanoseconds).text : "");
        free(pair);
    }
}

static void print_traffic(FILE *out, const struct report *report, size_t rows)
{
    print_pairs(out, "Copies", report->traffic[TRAFFIC_BY_DEVICE]);
    print_pairs(out, "Prefetches", report->traffic[TRAFFIC_OF_PREFETCHES]);
    print_pairs(out, "Messages", report->traffic[TRAFFIC_OF_MESSAGES]);
    if (!report->traffic_sites.count)
        return;
    line(out, "Most was copied by");
    end_table(out, text_traffic_sites(out, report->traffic_sites, rows));
}

static void print_job(FILE *out, const struct job *job)
{
    if (!job || !job->spread.count)
        return;
    char *title = format("Over %s", wording_count(job->processes, "process").text);
    coloured_line(out, BOLD, "%-24s %10s %10s %10s   %s", title, "minimum", "median", "maximum",
                  "outlier");
    FOR_EACH(row, job->spread) {
        line(out, "%-24s %10s %10s %10s   %s", row->name, wording_size(row->minimum).text,
             wording_size(row->median).text, wording_size(row->maximum).text,
             or_empty(row->outlier));
    }
    fputc('\n', out);
    free(title);
}

static void print_suppressions(FILE *out, const char *prefix, struct suppressions rows)
{
    long long unused = 0;
    FOR_EACH(row, rows) {
        unused += !row->count;
        if (row->count)
            line(out, "%s SUPPRESSED %s by %s:%s", prefix, wording_count(row->count, "time").text,
                 row->kind, row->pattern);
    }
    if (unused)
        line(out, "%s %s matched nothing", prefix, wording_count(unused, "suppression").text);
}

static void print_coverage(FILE *out, const char *prefix, const struct report *report)
{
    char *padding = report->strict ? coverage_of_padding(report->strict) : NULL;
    if (padding)
        line(out, "%s %s", prefix, padding);
    free(padding);
    char *share = kernel_coverage_share(report);
    if (share)
        line(out, "%s %s", prefix, share);
    free(share);
    struct texts gaps = kernel_coverage_gaps(report->storage, report);
    FOR_EACH(gap, gaps) {
        line(out, "  %s", *gap);
    }
    struct texts hints = coverage_hints(report->storage, report);
    FOR_EACH(hint, hints) {
        line(out, "%s HINT %s", prefix, *hint);
    }
}

static void print_process(FILE *out, const char *prefix, const struct process *process)
{
    int signal = (int)process->signal.value;
    if (signal)
        line(out, "%s The process is ending by signal %d (%s)", prefix, signal, strsignal(signal));
    if (process->rank.is_set)
        line(out, "%s This is rank %lld", prefix, process->rank.value);
    if (process->running)
        line(out, "%s The process is still running, so leaks are not judged yet", prefix);
}

/* A process that is told to stop fails no verdict, but what it had yet to do was not checked. */
static void print_stopped_members(FILE *out, const char *prefix, const struct job *job, long rows)
{
    long long count = 0;
    FOR_EACH(member, job->members) {
        if (member->signal.value && !is_crash_signal(member->signal.value) && count++ < rows)
            line(out, "%s %s ended by signal %lld (%s)", prefix, member->name, member->signal.value,
                 strsignal((int)member->signal.value));
    }
    if (count > rows)
        line(out, "%s %lld more ended by a signal", prefix, count - rows);
}

static void print_summary(FILE *out, const char *prefix, const struct report *report,
                          bool gives_reasons)
{
    char *summary = caption_of_summary(report);
    coloured_line(out, report_has_passed(report) ? GREEN : RED, "%s SUMMARY %s", prefix, summary);
    free(summary);
    if (!gives_reasons)
        return;
    FOR_EACH(reason, report->verdict->reasons) {
        coloured_line(out, RED, "%s FAILED: %s", prefix, *reason);
    }
}

void text_render(const struct report *report, const struct options *settings, FILE *out)
{
    char *prefix = report->job || !report->process.pid
                       ? format("==spacesan==")
                       : format("==spacesan %lld==", report->process.pid);
    print_findings(out, prefix, report->findings);
    print_memory(out, report, settings->rows);
    print_traffic(out, report, settings->rows);
    print_job(out, report->job);
    print_suppressions(out, prefix, report->suppressions);
    FOR_EACH(notice, report->notices) {
        line(out, "%s NOTICE %s", prefix, *notice);
    }
    print_coverage(out, prefix, report);
    if (report->job)
        print_stopped_members(out, prefix, report->job, settings->rows);
    print_process(out, prefix, &report->process);
    print_summary(out, prefix, report, options_ask_for_verdict(settings));
    free(prefix);
}
