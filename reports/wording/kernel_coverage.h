/* Says which launches were checked inside, and what would get the others checked. */
#pragma once

#include "core/interface/checked_kernels.h"
#include "reports/model/report.h"

/* To be freed. NULL unless kernels were to be checked inside. */
char *kernel_coverage_share(const struct report *report);
/* A sentence for each reason, with its kernels and its remedy. */
struct texts kernel_coverage_gaps(struct storage *storage, const struct report *report);
/* What it means and what to do, as in "they have no PTX; build ...". */
const char *obstacle_explanation(enum obstacle obstacle);
