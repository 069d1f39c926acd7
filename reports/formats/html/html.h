/* The report as one page, with no script and nothing to fetch. */
#pragma once

#include <jansson.h>
#include <stdio.h>

void html_render(const json_t *report, FILE *out);
