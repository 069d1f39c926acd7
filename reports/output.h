/* Writes reports where they were asked for, or else to stderr: a report is never lost. */
#pragma once

#include <jansson.h>

void output_text(const json_t *report);
/*
 * A file that another process has written since the run began, in nanoseconds, is left alone, and
 * the report goes beside it with the pid in its name. 0 replaces any file.
 */
void output_json(const json_t *report, const char *path, json_int_t run_start);
