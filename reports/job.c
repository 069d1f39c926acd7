/* Each table is an index of rows by what they speak of. */
#include "reports/job.h"

#include "reports/build.h"
#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/findings.h"
#include "reports/merging.h"
#include "reports/number_sets.h"
#include "reports/spread.h"
#include "reports/tables.h"
#include "reports/wording.h"

#include <string.h>

enum { MOST_NOTICES = 100 };

struct job {
    json_t *report, *indexes, *ranks;
    json_int_t size;
    struct member *members;
    size_t count;
};

struct job *job_begin(void)
{
    struct job *job = must(malloc(sizeof *job));
    *job = (struct job){report_empty(), json_object(), json_array()};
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

void job_add_gap(struct job *job, char *text)
{
    json_object_set_new(job->report, "complete", json_false());
    add_notice(job, text);
    free(text);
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
    if (member.is_rank)
        number_set_add(job->ranks, member.id);
}

void job_add(struct job *job, json_t *report)
{
    const json_t *process = json_object_get(report, "process");
    struct member member = member_of(report);
    add_member(job, member);
    job->size =
        number_of(process, "job_size") > job->size ? number_of(process, "job_size") : job->size;
    json_object_set(job->report, "mode", json_object_get(report, "mode"));
    if (!json_is_true(json_object_get(report, "complete")))
        json_object_set_new(job->report, "complete", json_false());
    if (has(process, "running"))
        job_add_gap(job, format("%s %lld was still running when it wrote its report",
                                member.is_rank ? "rank" : "process", member.id));
    FOR_EACH(notice, json_object_get(report, "notices")) {
        add_notice(job, string_of(notice));
    }
    FOR_EACH(finding, json_object_get(report, "findings")) {
        json_object_del(finding, "ranks");
        json_object_del(finding, "pids");
        json_t *first = finding_merge_into(object_in(job->indexes, "findings"), finding);
        number_set_add(array_in(first, member.is_rank ? "ranks" : "pids"), member.id);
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

static json_t *describe(struct job *job, bool is_whole)
{
    json_t *description = json_pack("{sIso}", "processes", (json_int_t)job->count, "ranks",
                                    number_set_text(job->ranks));
    json_t *missing = number_set_complement(job->ranks, is_whole ? job->size : 0);
    if (json_array_size(missing)) {
        json_object_set_new(description, "missing_ranks", number_set_text(missing));
        job_add_gap(job, format("there is no report of %s %s, of %lld",
                                number_set_size(missing) > 1 ? "ranks" : "rank",
                                text_of(description, "missing_ranks"), job->size));
    }
    json_decref(missing);
    spread_describe(description, job->members, job->count);
    return description;
}

json_t *job_end(struct job *job, bool is_whole)
{
    json_t *report = job->report, *index = NULL;
    json_object_set_new(report, "job", describe(job, is_whole));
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
    free(job->members);
    free(job);
    return report;
}
