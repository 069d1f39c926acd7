/* Each table is an index of rows by what they speak of. */
#include "reports/analysis/job.h"

#include "reports/analysis/assemble.h"
#include "reports/analysis/launchers.h"
#include "reports/analysis/spread.h"
#include "reports/analysis/tables.h"
#include "reports/analysis/triage.h"
#include "reports/analysis/verdict.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/number_sets.h"
#include "reports/support/rows.h"
#include "reports/wording/wording.h"

#include <limits.h>
#include <string.h>

enum { MOST_NOTICES = 100 };

struct job {
    json_t *report, *indexes, *ranks, *launchers;
    json_int_t processes;
    struct member *members;
    size_t count;
};

struct job *launcher_begin(void)
{
    struct job *job = must(malloc(sizeof *job));
    *job = (struct job){report_empty(), json_object(), json_array(), json_object()};
    json_object_set_new(job->report, "job", json_object());
    return job;
}

static json_t *object_in(json_t *parent, const char *key)
{
    if (!has(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static void add_notice(struct job *job, const char *text)
{
    json_t *seen = object_in(job->indexes, "notices");
    if (json_object_size(seen) >= MOST_NOTICES)
        text = "there are further notices than these";
    if (!json_object_get(seen, text))
        append_text(array_in(job->report, "notices"), "%s", text);
    json_object_set_new_nocheck(seen, text, json_true());
}

void job_add_notice(struct job *job, char *text)
{
    add_notice(job, text);
    free(text);
}

void job_add_gap(struct job *job, char *text)
{
    json_object_set_new(job->report, "complete", json_false());
    job_add_notice(job, text);
}

static void add_counts(struct job *job, const json_t *report, const char *table)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(report, table), key, value) {
        add_number(object_in(job->report, table), key, json_object_get(report, table));
    }
}

static void add_rows(struct job *job, const json_t *report, const char *table,
                     const char *const *keys, const char *const *sums)
{
    FOR_EACH(row, json_object_get(report, table)) {
        merge_into(object_in(job->indexes, table), row, keys, sums);
    }
}

/* Peaks of different processes do not add up, so each place shows the process that had the highest.
 */
static void add_memory(struct job *job, const json_t *report)
{
    FOR_EACH(usage, json_object_get(report, "memory")) {
        char *place = row_identity(usage, KEYS("space", "device"));
        json_t *index = object_in(job->indexes, "memory");
        if (number_of(usage, "peak") > number_of(json_object_get(index, place), "peak"))
            json_object_set(index, place, usage);
        free(place);
    }
}

static void add_member(struct job *job, struct member member)
{
    if ((job->count & (job->count + 1)) == 0)
        job->members = must(reallocarray(job->members, 2 * job->count + 1, sizeof member));
    job->members[job->count++] = member;
}

/* The findings of a process tree say already whose they are. */
static void add_finding(struct job *job, json_t *finding, struct member member)
{
    json_t *owners =
        json_pack("{ssss}", "ranks", text_of(finding, "ranks"), "pids", text_of(finding, "pids"));
    json_object_del(finding, "ranks");
    json_object_del(finding, "pids");
    json_t *first = finding_merge_into(object_in(job->indexes, "findings"), finding);
    for (const char *const *key = KEYS("ranks", "pids"); *key; key++)
        if (*text_of(owners, *key))
            add_numbers_in(array_in(first, *key), text_of(owners, *key));
    if (!*text_of(owners, "ranks") && !*text_of(owners, "pids"))
        number_set_add(array_in(first, member.is_rank ? "ranks" : "pids"), member.id);
    json_decref(owners);
}

static bool lists(const json_t *array, const json_t *value)
{
    FOR_EACH(element, array) {
        if (json_equal(element, value))
            return true;
    }
    return false;
}

/* A job has had only the checks that all of its processes had. */
static void add_checks(struct job *job, const json_t *report)
{
    if (has(report, "mode") && !field_is(job->report, "mode", "watch"))
        json_object_set(job->report, "mode", json_object_get(report, "mode"));
    const json_t *own = json_object_get(report, "checks");
    json_t *common = json_object_get(job->report, "checks");
    if (own && !common)
        json_object_set_new(job->report, "checks", json_deep_copy(own));
    for (size_t i = own ? json_array_size(common) : 0; i-- > 0;)
        if (!lists(own, json_array_get(common, i)))
            json_array_remove(common, i);
}

void launcher_add(struct job *job, json_t *report)
{
    const json_t *process = json_object_get(report, "process");
    struct member member = member_of(report);
    json_int_t processes =
        has(report, "job") ? number_of(json_object_get(report, "job"), "processes") : 1;
    if (processes > 0 && processes <= INT_MAX) {
        add_member(job, member);
        job->processes += processes;
    }
    launchers_add(job->launchers, job->ranks, report);
    verdict_inherit(job->report, report);
    add_checks(job, report);
    if (!json_is_true(json_object_get(report, "complete")))
        json_object_set_new(job->report, "complete", json_false());
    if (has(process, "running"))
        job_add_gap(job, format("%s %lld was still running when it wrote its report",
                                member.is_rank ? "rank" : "process", member.id));
    FOR_EACH(notice, json_object_get(report, "notices")) {
        add_notice(job, string_of(notice));
    }
    FOR_EACH(finding, json_object_get(report, "findings")) {
        add_finding(job, finding, member);
    }
    add_counts(job, report, "totals");
    add_counts(job, report, "strict");
    add_memory(job, report);
    for (const struct traffic_table *table = traffic_tables; table->name; table++)
        add_rows(job, report, table->name, table->keys, TRAFFIC_SUMS);
    add_rows(job, report, "traffic_sites", TRAFFIC_SITE_KEYS, TRAFFIC_SUMS);
    add_rows(job, report, "suppressions", KEYS("kind", "pattern"), KEYS("count", "bytes"));
    json_decref(report);
}

static void conclude_findings(json_t *findings)
{
    FOR_EACH(finding, findings) {
        for (const char *const *key = KEYS("ranks", "pids"); *key; key++)
            if (has(finding, *key))
                json_object_set_new(finding, *key, number_set_text(json_object_get(finding, *key)));
        if (finding_is_leftover(finding) || has(finding, "nanoseconds"))
            wording_apply(finding); /* with the sums */
    }
    findings_sort(findings);
}

static void name_missing_ranks(struct job *job, json_t *description)
{
    json_t *missing = json_array(), *sentences = launchers_find_missing(job->launchers, missing);
    FOR_EACH(sentence, sentences) {
        job_add_gap(job, format("%s", string_of(sentence)));
    }
    if (json_array_size(missing))
        json_object_set_new(description, "missing_ranks", number_set_text(missing));
    json_decref(sentences);
    json_decref(missing);
}

static void describe(struct job *job, bool is_whole)
{
    json_t *description = json_object_get(job->report, "job");
    set_number(description, "processes", job->processes);
    json_object_set_new(description, "ranks", number_set_text(job->ranks));
    if (json_object_size(job->launchers))
        json_object_set_new(description, "launchers", launchers_describe(job->launchers));
    if (is_whole)
        name_missing_ranks(job, description);
    spread_describe(description, job->members, job->count);
}

json_t *launcher_end(struct job *job, bool is_whole)
{
    json_t *report = job->report, *index = NULL;
    describe(job, is_whole);
    json_object_del(job->indexes, "notices");
    const char *table = NULL;
    json_object_foreach(job->indexes, table, index) {
        json_object_set_new(report, table, merged_rows(index));
        if (strstr(table, "traffic"))
            sort_array(json_object_get(report, table), by_bytes);
    }
    conclude_findings(json_object_get(report, "findings"));
    sort_array(json_object_get(report, "memory"), by_place);
    truncate_array(json_object_get(report, "traffic_sites"), MOST_TRAFFIC_SITES);
    json_decref(job->indexes);
    json_decref(job->ranks);
    json_decref(job->launchers);
    free(job->members);
    free(job);
    return report;
}
