/* The one table of output formats. */
#pragma once

#include "reports/analysis/overview.h"

/* A renderer must show a failed verdict even if there is no finding, as after a killed run. */
typedef void renderer(struct showing showing, FILE *out);

/* The option must be an output. Only those of the type REPORT can show a comparison. */
renderer *format_renderer(const struct option *output);
