/* Makes a report's findings out of a record's. */
#pragma once

#include "reports/stacks.h"

/* Symbolised, set against the known owners, grouped, worded, and with the worst first. */
json_t *findings_build(struct resolver *resolver, const json_t *raw);
json_t *findings_summarise(const json_t *findings);
/* Whether it is about something that was never given back, and not about a call. */
bool finding_is_leftover(const json_t *finding);
