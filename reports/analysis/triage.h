/* Makes a report's findings out of a record's. */
#pragma once

#include "reports/symbols/folding.h"

/*
 * Symbolised, set against the known owners, grouped, worded, and with the worst first. Each has its
 * "folded" frames, for suppressions to match.
 */
json_t *findings_build(struct resolver *resolver, const json_t *raw);
/* See merge_into. */
json_t *finding_merge_into(json_t *index, json_t *finding);
void findings_sort(json_t *findings);
/* Adds the count and the size of a leak or of advice to another's, and words the sum. */
void finding_add_up(json_t *sum, const json_t *part);
/* An enum severity. */
int finding_severity(const json_t *finding);
json_t *findings_summarise(const json_t *findings);
/* Whether it is about something that was never given back, and not about a call. */
bool finding_is_leftover(const json_t *finding);
