/* All that a merge keeps of each rank, and of each process that is no rank. */
#pragma once

#include "reports/model/report.h"
#include "reports/support/number_sets.h"

/* It begins zeroed. */
struct members {
    struct job_members list;
    struct index index;
};

/* Enters the process of a report, or the members that it lists. */
void members_add(struct storage *storage, struct members *members, const struct report *report);
/* The ranks in their order, and then the processes in theirs. No two have the same name. */
struct job_members members_end(struct storage *storage, struct members *members);
/* Of a list from members_end, the names of the first few of these processes. */
struct texts members_names(struct storage *storage, struct job_members members,
                           struct number_set pids);
/* "rank 3", or else the process's test and command. */
const char *member_name(struct storage *storage, const struct process *process);
