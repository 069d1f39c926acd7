/* The page's charts and tables. */
#pragma once

#include <jansson.h>
#include <stdio.h>

void html_sites(FILE *out, const json_t *sites);
void html_memory(FILE *out, const json_t *report);
void html_traffic(FILE *out, const json_t *report);
void html_job(FILE *out, const json_t *job);
