/* Folds the reports of many processes into one, and keeps of each only a few numbers. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct job *launcher_begin(void);
/* Takes the report over. */
void launcher_add(struct job *job, json_t *report);
/* Takes the text over. */
void job_add_notice(struct job *job, char *text);
/* Something could not be read: the result says so, and is incomplete. Takes the text over. */
void job_add_gap(struct job *job, char *text);
/* With `is_whole`, every rank that the launcher started is expected. */
json_t *launcher_end(struct job *job, bool is_whole);
