/* The report as text. */
#pragma once

#include "core/base/options.h"
#include "reports/model/report.h"

void text_render(const struct report *report, const struct options *settings, FILE *out);
