/* The one table of output formats. */
#pragma once

#include "core/base/options.h"
#include "reports/model/report.h"

/* Each must show a failed verdict, even with no finding: a killed run leaves just that. */
typedef void renderer(const struct report *report, const struct options *settings, FILE *out);

/* The option must be an output. */
renderer *format_renderer(const struct option *output);
