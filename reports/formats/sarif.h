/* The report as SARIF 2.1.0, for code scanning and editors. */
#pragma once

#include "reports/analysis/overview.h"

void sarif_render(struct showing showing, FILE *out);
