/* The page's charts and tables. */
#pragma once

#include "reports/model/report.h"

void html_holders(FILE *out, struct holders holders);
void html_memory(FILE *out, const struct report *report);
void html_traffic(FILE *out, const struct report *report);
/* The job may be NULL. */
void html_job(FILE *out, const struct job *job);
