/* One finding, or a list of sites, as text. */
#pragma once

#include "reports/analysis/overview.h"

void text_finding(FILE *out, const char *prefix, const struct finding *finding);
/* The same text for a format that quotes it. To be freed. */
char *text_of_listed(const struct listed_finding *listed);
/* A row for each line of the program, the largest first. Both return how many they left out. */
size_t text_holders(FILE *out, struct holders holders, size_t most);
size_t text_traffic_sites(FILE *out, struct traffic_sites sites, size_t most);
