/* The report as JUnit XML, in which each finding is a test case. */
#pragma once

#include "reports/analysis/overview.h"

void junit_render(struct showing showing, FILE *out);
