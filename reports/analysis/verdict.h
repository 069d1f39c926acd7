/* The one verdict of run, report, merge and diff. What was not checked never passes. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/*
 * Why a finished report fails, as a new array of sentences. It is empty for a pass.
 * With a baseline, the findings are left to the comparison, and the report also fails if it checked
 * less than the baseline did.
 */
json_t *verdict_reasons(const json_t *report, const json_t *baseline);
/* Sets "verdict". */
void verdict_apply(json_t *report);
/* Carries the stored failure and the crash of one process over to the report of its job. */
void verdict_inherit(json_t *job_report, const json_t *report);
bool verdict_passed(const json_t *report);
/* Whether an option about the verdict was set. */
bool verdict_is_asked_for(void);
bool is_crash_signal(json_int_t number);
