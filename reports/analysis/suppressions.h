/* The user's own kind:pattern lines. */
#pragma once

#include "core/base/options.h"
#include "reports/model/report.h"

/* Moves the findings that the file matches into the counts of the report's suppressions. */
void suppressions_apply(struct report *report, const char *path);
/* Whether a line that has taken something out of the report would take this finding out too. */
bool suppressions_may_hide(const struct report *report, const struct finding *finding);
/* Writes a line for each finding that could fail a verdict. */
void suppressions_generate(const struct report *report, const struct options *settings, FILE *out);
