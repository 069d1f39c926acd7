/* Makes a report out of a run record. */
#pragma once

#include <jansson.h>

#define REPORT_SCHEMA 1

/* Of a process that used no GPU. */
json_t *report_empty(void);
json_t *report_build(const json_t *record);
/* Marks the report incomplete, and says why, once. */
void report_add_gap(json_t *report, const char *text);
/* Applies the options' suppressions, and adds the summary and the verdict. */
void report_finish(json_t *report);
