/* Decides which files a page may quote: a report from elsewhere can name any file of the reader's.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Says that the records to come are those of the run that this command serves. */
void sources_trust_records(void);
/* For such a record, notes in the frame what its source file holds now. */
void sources_vouch_for(json_t *frame);
/* The frame's file, if it can be shown to be its source. Else NULL. */
FILE *sources_open(const json_t *frame);
/* Whether one of a finding's stacks begins in a file that is here, but is not shown to be its
 * source. */
bool sources_are_misnamed(const json_t *stacks);
