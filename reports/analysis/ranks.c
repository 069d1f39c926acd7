/* Keeps a set of ranks for each job. */
#include "reports/analysis/ranks.h"

static struct number_set *reported_of(struct storage *storage, struct ranks *ranks, const char *id,
                                      long long size)
{
    FOR_EACH(job, ranks->jobs) {
        if (job->size == size && same_text(job->id, id))
            return &job->reported;
    }
    APPEND(storage, ranks->jobs, (struct ranks_of_job){storage_text(storage, or_empty(id)), size});
    return &ranks->jobs.items[ranks->jobs.count - 1].reported;
}

void ranks_add(struct storage *storage, struct ranks *ranks, const struct report *report)
{
    const struct process *process = &report->process;
    if (report->job) {
        number_set_add_text(storage, &ranks->reported, report->job->ranks);
        FOR_EACH(launcher, report->job->launchers) {
            number_set_add_text(storage, reported_of(storage, ranks, launcher->id, launcher->size),
                                launcher->ranks);
        }
    } else if (process->rank.is_set) {
        number_set_add(storage, &ranks->reported, process->rank.value);
        number_set_add(storage,
                       reported_of(storage, ranks, process->job_id, process->job_size.value),
                       process->rank.value);
    }
}

void ranks_describe(struct storage *storage, const struct ranks *ranks, struct job *job)
{
    job->ranks = number_set_text(storage, ranks->reported);
    FOR_EACH(each, ranks->jobs) {
        APPEND(storage, job->launchers,
               (struct launcher){.id = each->id,
                                 .size = each->size,
                                 .ranks = number_set_text(storage, each->reported)});
    }
}

struct texts ranks_find_missing(struct storage *storage, const struct ranks *ranks, struct job *job)
{
    struct texts sentences = {0};
    struct number_set all_missing = {0};
    bool are_several_jobs = ranks->jobs.count > 1;
    FOR_EACH(each, ranks->jobs) {
        struct number_set missing = number_set_complement(storage, each->reported, each->size);
        const char *text = number_set_text(storage, missing);
        const char *id = are_several_jobs ? each->id : "";
        if (missing.count)
            texts_add(storage, &sentences, "there is no report of %s %s, of %lld%s%s%s",
                      number_set_count(missing) > 1 ? "ranks" : "rank", text, each->size,
                      *id ? " in job " : "", id,
                      are_several_jobs ? "; the files are of different jobs" : "");
        number_set_add_text(storage, &all_missing, text);
    }
    if (all_missing.count)
        job->missing_ranks = number_set_text(storage, all_missing);
    return sentences;
}
