/* How peaks and traffic differ between the members of a job. */
#pragma once

#include "reports/model/report.h"

/* A row for each figure that is not 0 for all. */
struct spreads spread_of(struct storage *storage, struct job_members members);
