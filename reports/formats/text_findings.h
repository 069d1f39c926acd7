/* One finding, or a list of sites, as text. */
#pragma once

#include "reports/model/findings.h"

void text_finding(FILE *out, const char *prefix, const struct finding *finding);
/* One line for each site: how much, and the innermost frame. */
void text_holders(FILE *out, struct holders holders, size_t most);
void text_traffic_sites(FILE *out, struct traffic_sites rows, size_t most);
