/* How peaks and traffic differ between the processes of a job. */
#pragma once

#include "reports/model/report.h"

enum figure { FIGURE_DEVICE_PEAK, FIGURE_MANAGED_PEAK, FIGURE_PINNED_PEAK, FIGURE_COPIED, FIGURES };

/* All that a merge keeps of one process. */
struct member {
    long long id; /* its rank, or else its pid */
    bool is_rank;
    long long figures[FIGURES];
};
DECLARE_LIST(members, struct member);

struct member member_of(const struct report *report);
/* Such as "rank 3". */
const char *member_name(struct storage *storage, const struct member *member);
/* Sets the job's spread, and its members if they are few enough to list. Reorders the members. */
void spread_describe(struct storage *storage, struct job *job, struct members members);
