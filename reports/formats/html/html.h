/* The report as one page, with no script and nothing to fetch. */
#pragma once

#include "core/base/options.h"
#include "reports/model/report.h"

void html_render(const struct report *report, const struct options *settings, FILE *out);
