/* The one verdict of run, report, merge and diff. What was not checked never passes. */
#pragma once

#include "core/base/options.h"
#include "reports/model/report.h"

/*
 * Why a finished report fails, as sentences in its storage. There are none for a pass. With a
 * baseline, the findings are left to the comparison, and the report also fails if it checked less
 * than the baseline did.
 */
struct texts verdict_reasons(const struct report *report, const struct report *baseline,
                             const struct options *settings);
void verdict_apply(struct report *report, const struct options *settings);
/* Carries the stored failure and the crash of one process over to the report of its job. */
void verdict_inherit(struct report *job_report, const struct report *report);
bool verdict_reason_is_budget(const char *reason);
bool is_crash_signal(long long number);
