/* Writes reports where they were asked for, or else to stderr: a report is never lost. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

typedef void renderer(const json_t *report, FILE *out);

/* What follows is the report of a whole run, whose text goes to this log. */
void output_begin_final(int log);
/*
 * A file that another process has written since the run began, in nanoseconds, is left alone, and
 * the report goes beside it with the pid in its name. 0 replaces any file that
 * is not protected. An empty path writes nothing.
 */
void output_file(const json_t *report, renderer *render, const char *path, json_int_t run_start);
void output_text(const json_t *report, renderer *render);
void json_render(const json_t *report, FILE *out);
/* All that the options ask for. Returns the status that the verdict gives. */
int output_report(const json_t *report, json_int_t run_start, bool prints);
