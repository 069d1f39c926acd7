/* The report as Markdown, for a job's summary or a comment on a pull request. */
#pragma once

#include "reports/analysis/overview.h"

void markdown_render(struct showing showing, FILE *out);
