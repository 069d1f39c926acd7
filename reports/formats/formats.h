/* The one table of output formats. */
#pragma once

#include "reports/analysis/overview.h"

/* Each must show a failed verdict, even with no finding: a killed run leaves just that. */
typedef void renderer(struct showing showing, FILE *out);

/* The option must be an output. Only those of the type REPORT can show a comparison. */
renderer *format_renderer(const struct option *output);
