/* Names a site by the user's functions, which outlast a rebuild. diff and suppressions share it. */
#pragma once

#include "reports/model/findings.h"

enum precision {
    BY_FUNCTIONS,
    BY_SCOPES,  /* also by "scope" and "overloaded", which not every report has */
    BY_OFFSETS, /* also by the offsets of stripped frames, which hold only for one build */
    BY_LINES,   /* tells apart the sites of one function, but only within one run */
};

/* Such as: cudaMalloc "halo" in Grid::Grid < solve < main. It is one line, and is to be freed. */
char *site_name_of_finding(const struct finding *finding, enum precision precision);
char *site_name_of_call(const struct call_site *site, enum precision precision);
