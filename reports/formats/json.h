/* Reports and comparisons as JSON. */
#pragma once

#include "reports/analysis/overview.h"

void json_render(struct showing showing, FILE *out);
