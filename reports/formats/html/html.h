/* The report as one page, with nothing to fetch. */
#pragma once

#include "reports/analysis/overview.h"

void html_render(struct showing showing, FILE *out);
