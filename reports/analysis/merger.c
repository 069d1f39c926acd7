/*
 * Each table of the result has an index of its rows. A row that is new is copied into the result's
 * storage, and any other is only added to the one that is there. So memory grows with the number of
 * different sites, and not with the number of ranks.
 */
#include "reports/analysis/merger.h"

#include "reports/analysis/members.h"
#include "reports/analysis/ranks.h"
#include "reports/analysis/spread.h"
#include "reports/analysis/tables.h"
#include "reports/analysis/verdict.h"
#include "reports/model/report_types.h"
#include "reports/support/fail.h"
#include "reports/wording/wording.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_NOTICES = 100 };

/* Where one finding has occurred. */
struct occurrences {
    struct number_set ranks, pids;
};

/* The usage with the highest peak so far. It has its own storage, to free when it is replaced. */
struct fullest_usage {
    struct storage *storage;
    struct usage usage;
};

struct merger {
    struct report *report;
    struct storage *storage; /* the report's */
    struct index findings, memory, traffic[TRAFFIC_TABLES], traffic_sites, suppressions, unchecked;
    DECLARE_LIST(all_occurrences, struct occurrences) occurrences; /* one for each finding */
    DECLARE_LIST(fullest_usages, struct fullest_usage) usages;
    struct members members;
    struct ranks ranks;
};

struct merger *merger_begin(void)
{
    struct storage *storage = storage_new();
    struct merger *merger = must(malloc(sizeof *merger));
    *merger = (struct merger){.report = report_new(storage), .storage = storage};
    merger->report->job = storage_allocate(storage, 1, sizeof(struct job));
    return merger;
}

static void add_notice(struct merger *merger, const char *text)
{
    struct texts *notices = &merger->report->notices;
    texts_add_once(merger->storage, notices,
                   notices->count < MOST_NOTICES ? text : "there are further notices than these");
}

void merger_add_notice(struct merger *merger, char *text)
{
    add_notice(merger, text);
    free(text);
}

void merger_add_gap(struct merger *merger, char *text)
{
    merger->report->complete = false;
    merger_add_notice(merger, text);
}

static void add_totals(struct totals *sum, const struct totals *part)
{
    sum->allocations = sum_of(sum->allocations, part->allocations);
    sum->frees = sum_of(sum->frees, part->frees);
    sum->copies = sum_of(sum->copies, part->copies);
    sum->launches = sum_of(sum->launches, part->launches);
    optional_add(&sum->memsets, part->memsets);
    optional_add(&sum->resources, part->resources);
    optional_add(&sum->launches_checked, part->launches_checked);
}

static void add_strict_counts(struct report *report, const struct strict_counts *part)
{
    if (!report->strict)
        report->strict = storage_allocate(report->storage, 1, sizeof *report->strict);
    report->strict->guarded = sum_of(report->strict->guarded, part->guarded);
    report->strict->zoned = sum_of(report->strict->zoned, part->zoned);
    report->strict->plain = sum_of(report->strict->plain, part->plain);
}

/*
 * Peaks of different processes do not add up, so each place shows the process with the highest. Of
 * equal ones, it shows the one that leaves most behind.
 */
static void add_usage(struct merger *merger, const struct usage *usage)
{
    if (!usage->peak)
        return;
    size_t at =
        index_enter(&merger->memory, format("%d %d", usage->place.space, usage->place.device));
    if (at == merger->usages.count)
        APPEND(merger->storage, merger->usages, (struct fullest_usage){storage_new()});
    struct fullest_usage *fullest = &merger->usages.items[at];
    if (usage->peak < fullest->usage.peak ||
        (usage->peak == fullest->usage.peak && usage->at_exit <= fullest->usage.at_exit))
        return;
    storage_free(fullest->storage);
    *fullest = (struct fullest_usage){storage_new(), *usage};
    type_relocate(fullest->storage, &usage_type, &fullest->usage);
}

/* Each rank has a GPU of its own, so findings that differ only in that are joined. */
static void add_finding(struct merger *merger, const struct finding *finding,
                        const struct process *process)
{
    struct storage *storage = merger->storage;
    struct findings *findings = &merger->report->findings;
    size_t at = index_enter(&merger->findings, finding_key(finding, false));
    if (at == findings->count) {
        APPEND(storage, *findings, *finding);
        type_relocate(storage, &finding_type, &findings->items[at]);
        APPEND(storage, merger->occurrences, (struct occurrences){0});
    } else {
        finding_add(&findings->items[at], finding);
    }
    /* The findings of a process tree say already whose they are. */
    struct occurrences *where = &merger->occurrences.items[at];
    number_set_add_text(storage, &where->ranks, finding->ranks);
    number_set_add_text(storage, &where->pids, finding->pids);
    if (*or_empty(finding->ranks) || *or_empty(finding->pids))
        return;
    if (process->rank.is_set)
        number_set_add(storage, &where->ranks, process->rank.value);
    else
        number_set_add(storage, &where->pids, process->pid);
}

/* A job has had only the checks that all of its processes had. */
static void add_checks(struct report *job_report, const struct report *report)
{
    if (report->mode < job_report->mode)
        job_report->mode = report->mode;
    if (!report->checks.is_present)
        return;
    struct texts *common = &job_report->checks;
    if (!common->is_present) {
        *common = report->checks;
        type_relocate(job_report->storage, &texts_type, common);
    }
    for (size_t i = common->count; i-- > 0;)
        if (!texts_contain(report->checks, common->items[i]))
            REMOVE(*common, i);
}

static void add_tables(struct merger *merger, const struct report *report)
{
    struct report *sum = merger->report;
    add_totals(&sum->totals, &report->totals);
    if (report->strict)
        add_strict_counts(sum, report->strict);
    FOR_EACH(row, report->unchecked_kernels) {
        report_add_unchecked(sum, &merger->unchecked, *row);
    }
    FOR_EACH(usage, report->memory) {
        add_usage(merger, usage);
    }
    for (enum traffic_table table = 0; table < TRAFFIC_TABLES; table++) {
        FOR_EACH(row, report->traffic[table]) {
            tables_join_traffic(sum->storage, &sum->traffic[table], &merger->traffic[table], *row);
        }
    }
    FOR_EACH(row, report->traffic_sites) {
        tables_join_traffic_site(sum->storage, &sum->traffic_sites, &merger->traffic_sites, *row);
    }
    FOR_EACH(row, report->suppressions) {
        report_add_suppression(sum, &merger->suppressions, *row);
    }
}

/* A job has the command and the folder of its first process, and lasts as long as all of them. */
static void add_process(struct storage *storage, struct process *job, const struct process *part)
{
    if (!job->command)
        job->command = storage_text(storage, part->command);
    if (!job->directory.bytes)
        job->directory = path_of(storage, part->directory.bytes);
    if (part->began.is_set && (!job->began.is_set || part->began.value < job->began.value))
        job->began = part->began;
    if (part->ended.value > job->ended.value)
        job->ended = part->ended;
}

void merger_add(struct merger *merger, struct report *report)
{
    add_process(merger->storage, &merger->report->process, &report->process);
    if (report_processes(report) > 0 && report_processes(report) <= INT_MAX) {
        members_add(merger->storage, &merger->members, report);
        merger->report->job->processes += report_processes(report);
    }
    ranks_add(merger->storage, &merger->ranks, report);
    verdict_inherit(merger->report, report);
    optional_add(&merger->report->failures, optional_of(report_failures(report)));
    add_checks(merger->report, report);
    merger->report->complete &= report->complete;
    if (report->process.running)
        merger_add_gap(merger, format("%s was still running when it wrote its report",
                                      member_name(report->storage, &report->process)));
    FOR_EACH(notice, report->notices) {
        add_notice(merger, *notice);
    }
    FOR_EACH(finding, report->findings) {
        add_finding(merger, finding, &report->process);
    }
    add_tables(merger, report);
    report_free(report);
}

static void conclude_findings(struct merger *merger)
{
    struct findings findings = merger->report->findings;
    for (size_t i = 0; i < findings.count; i++) {
        struct finding *finding = &findings.items[i];
        struct occurrences where = merger->occurrences.items[i];
        finding->ranks = where.ranks.count ? number_set_text(merger->storage, where.ranks) : NULL;
        finding->pids = where.pids.count ? number_set_text(merger->storage, where.pids) : NULL;
        finding->processes =
            members_names(merger->storage, merger->report->job->members, where.pids);
        if (finding_adds_up(finding))
            wording_apply(merger->storage, finding); /* again, with the sums */
    }
    SORT(findings, findings_worst_first);
    index_clear(&merger->findings);
}

static void conclude_tables(struct merger *merger)
{
    struct report *report = merger->report;
    FOR_EACH(fullest, merger->usages) {
        type_relocate(report->storage, &usage_type, &fullest->usage);
        APPEND(report->storage, report->memory, fullest->usage);
        storage_free(fullest->storage);
    }
    SORT(report->memory, usages_by_place);
    for (enum traffic_table table = 0; table < TRAFFIC_TABLES; table++) {
        SORT(report->traffic[table], traffic_by_bytes);
        index_clear(&merger->traffic[table]);
    }
    SORT(report->traffic_sites, traffic_sites_by_bytes);
    TRUNCATE(report->traffic_sites, MOST_TRAFFIC_SITES);
    index_clear(&merger->memory);
    index_clear(&merger->traffic_sites);
    index_clear(&merger->suppressions);
    index_clear(&merger->unchecked);
}

static void name_missing_ranks(struct merger *merger)
{
    struct texts gaps = ranks_find_missing(merger->storage, &merger->ranks, merger->report->job);
    FOR_EACH(gap, gaps) {
        merger_add_gap(merger, format("%s", *gap));
    }
    size_t jobs = merger->ranks.jobs.count;
    if (jobs > 1 && !gaps.count)
        merger_add_notice(merger, format("the files are of %zu different jobs; all count", jobs));
}

struct report *merger_end(struct merger *merger, bool is_whole)
{
    struct report *report = merger->report;
    ranks_describe(report->storage, &merger->ranks, report->job);
    if (is_whole)
        name_missing_ranks(merger);
    report->job->members = members_end(report->storage, &merger->members);
    report->job->spread = spread_of(report->storage, report->job->members);
    conclude_findings(merger);
    conclude_tables(merger);
    free(merger);
    return report;
}
