/* Holds a report against the options, against its stored verdict, and against a baseline. */
#include "reports/analysis/verdict.h"

#include "core/base/options.h"
#include "reports/analysis/tables.h"
#include "reports/support/json.h"
#include "reports/wording/wording.h"

#include <signal.h>
#include <string.h>

#define INCOMPLETE "the report is incomplete"
#define CRASHED "a process crashed, so it was not checked to its end"
#define UNFINISHED "the process had not ended"

/* In the order of the choices of fail_on. */
static const struct level {
    const char *field, *noun, *suffix;
} levels[] = {
    {"errors", "error", ""}, {"warnings", "warning", ""}, {"advice", "piece", " of advice"}};
enum { LEVELS = sizeof levels / sizeof *levels };

bool verdict_is_asked_for(void)
{
    return options_ask_for_verdict(&options);
}

bool verdict_passed(const json_t *report)
{
    return json_is_true(json_object_get(json_object_get(report, "verdict"), "passed"));
}

bool is_crash_signal(json_int_t number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static json_int_t figure(const json_t *report, const char *table, const char *key)
{
    return number_of(json_object_get(report, table), key);
}

static void add_once(json_t *reasons, const char *text)
{
    FOR_EACH(reason, reasons) {
        if (strcmp(string_of(reason), text) == 0)
            return;
    }
    append_text(reasons, "%s", text);
}

/* The level of a reason such as "2 warnings", or -1. */
static int level_of(const char *reason)
{
    const char *noun = reason + strspn(reason, "0123456789 ");
    for (int i = 0; i < LEVELS; i++)
        if (noun > reason && strncmp(noun, levels[i].noun, strlen(levels[i].noun)) == 0)
            return i;
    return -1;
}

static void add_stored_reasons(const json_t *report, json_t *reasons)
{
    const json_t *verdict = json_object_get(report, "verdict");
    FOR_EACH(reason, json_object_get(verdict, "reasons")) {
        add_once(reasons, string_of(reason));
    }
    if (has(verdict, "passed") && !verdict_passed(report) &&
        !json_array_size(json_object_get(verdict, "reasons")))
        add_once(reasons, "a stored verdict is a failure");
}

/* Only suppressions lift a stored failure for findings, and only a new budget one for a budget. */
static bool is_judged_again(const char *reason, const json_t *report, bool has_baseline)
{
    int level = level_of(reason);
    if (level >= 0)
        return has_baseline || options.suppressions[0] ||
               figure(report, "summary", levels[level].field);
    return (options.max_peak && strstr(reason, "over max_peak=")) ||
           (options.max_copied && strstr(reason, "over max_copied=")) ||
           strcmp(reason, CRASHED) == 0;
}

static void check_findings(const json_t *report, const json_t *stored, json_t *reasons)
{
    long mildest = options.fail_on;
    FOR_EACH(reason, stored) {
        if (level_of(string_of(reason)) > mildest)
            mildest = level_of(string_of(reason));
    }
    for (int i = 0; i < LEVELS && i <= mildest; i++) {
        json_int_t count = figure(report, "summary", levels[i].field);
        if (count)
            append_text(reasons, "%s%s", wording_count(count, levels[i].noun).text,
                        levels[i].suffix);
    }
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

static json_int_t count_crashes(const json_t *report)
{
    return has(report, "job") ? figure(report, "job", "crashes")
                              : is_crash_signal(figure(report, "process", "signal"));
}

/* A death test suppresses the crash, or the invalid access that explains it. */
static bool has_unexcused_crash(const json_t *report)
{
    FOR_EACH(finding, json_object_get(report, "findings")) {
        if (field_is(finding, "kind", "crash") && field_is(finding, "severity", "error"))
            return true;
    }
    FOR_EACH(rule, json_object_get(report, "suppressions")) {
        if (number_of(rule, "count") && !field_is(rule, "kind", "leak"))
            return false;
    }
    return count_crashes(report) != 0;
}

static bool used_gpu(const json_t *report)
{
    return figure(report, "totals", "allocations") || figure(report, "totals", "copies") ||
           figure(report, "totals", "launches");
}

static json_int_t count_processes(const json_t *report)
{
    return has(report, "job") ? figure(report, "job", "processes") : 1;
}

static bool ended_well(const json_t *report)
{
    return !figure(report, "process", "status") && !figure(report, "process", "signal");
}

/* What the run did less of than the baseline, or NULL. */
static const char *shortfall(const json_t *report, const json_t *baseline)
{
    if (used_gpu(baseline) && !used_gpu(report))
        return "it used no GPU";
    if (figure(baseline, "totals", "launches") && !figure(report, "totals", "launches"))
        return "it launched no kernel";
    if (count_processes(report) < count_processes(baseline))
        return "fewer processes used a GPU";
    if (field_is(baseline, "mode", "strict") && !field_is(report, "mode", "strict"))
        return "it was not in strict mode";
    if (ended_well(baseline) && !ended_well(report))
        return "its program failed or was terminated";
    return NULL;
}

json_t *verdict_reasons(const json_t *report, const json_t *baseline)
{
    json_t *reasons = json_array(), *stored = json_array();
    add_stored_reasons(report, stored);
    if (!baseline)
        check_findings(report, stored, reasons);
    else if (shortfall(report, baseline))
        append_text(reasons, "the new run checked less: %s", shortfall(report, baseline));
    check_budgets(report, reasons);
    if (has_unexcused_crash(report) && (baseline || !figure(report, "summary", "errors")))
        add_once(reasons, CRASHED);
    if (has(json_object_get(report, "process"), "running"))
        add_once(reasons, UNFINISHED);
    if (!json_is_true(json_object_get(report, "complete")))
        add_once(reasons, INCOMPLETE);
    if (options.require_gpu && !used_gpu(report))
        add_once(reasons, "no process used a GPU");
    FOR_EACH(reason, stored) {
        if (!is_judged_again(string_of(reason), report, baseline))
            add_once(reasons, string_of(reason));
    }
    json_decref(stored);
    return reasons;
}

void verdict_apply(json_t *report)
{
    json_t *reasons = verdict_reasons(report, NULL);
    json_object_set_new(
        report, "verdict",
        json_pack("{sbso}", "passed", !json_array_size(reasons), "reasons", reasons));
}

void verdict_inherit(json_t *job_report, const json_t *report)
{
    add_stored_reasons(report, array_in(json_object_get(job_report, "verdict"), "reasons"));
    json_t *crashes = json_pack("{sI}", "crashes", count_crashes(report));
    if (count_crashes(report))
        add_number(json_object_get(job_report, "job"), "crashes", crashes);
    json_decref(crashes);
}
