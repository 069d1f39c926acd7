/* Which ranks of which job have reported. A rank of one job never stands in for one of another. */
#pragma once

#include "reports/model/report.h"
#include "reports/support/number_sets.h"

/* A job is known by its launcher's id and by its size. */
struct ranks_of_job {
    const char *id;
    long long size;
    struct number_set reported;
};

/* It begins zeroed. */
struct ranks {
    struct number_set reported; /* of any job */
    DECLARE_LIST(ranks_of_jobs, struct ranks_of_job) jobs;
};

/* Enters the ranks of a report, of one process or of many. */
void ranks_add(struct storage *storage, struct ranks *ranks, const struct report *report);
/* Sets the job's ranks and launchers. */
void ranks_describe(struct storage *storage, const struct ranks *ranks, struct job *job);
/* Sets the job's missing ranks. Returns a sentence for each launcher that misses some. */
struct texts ranks_find_missing(struct storage *storage, const struct ranks *ranks,
                                struct job *job);
