/* One finding, or a list of sites, as text. */
#pragma once

#include <jansson.h>
#include <stddef.h>
#include <stdio.h>

void text_finding(FILE *out, const char *prefix, const json_t *finding);
/* One line for each site: how much, and the innermost frame. */
void text_sites(FILE *out, const json_t *sites, size_t most);
