/* One finding, or a list of sites, as text. */
#pragma once

#include "reports/model/findings.h"

void text_finding(FILE *out, const char *prefix, const struct finding *finding);
/* A row for each line of the program, the largest first. Both return how many they left out. */
size_t text_holders(FILE *out, struct holders holders, size_t most);
size_t text_traffic_sites(FILE *out, struct traffic_sites sites, size_t most);
