/* Makes a report out of a run record. */
#pragma once

#include <jansson.h>

#define REPORT_SCHEMA 1

json_t *report_build(const json_t *record);
