/* Reports and comparisons as JSON. */
#pragma once

#include "core/base/options.h"
#include "reports/model/changes.h"
#include "reports/model/report.h"

void json_render(const struct report *report, const struct options *settings, FILE *out);
void json_render_changes(const struct changes *changes, FILE *out);
