/* Decides which files a page may quote, since a report from elsewhere can name any file. */
#pragma once

#include "reports/model/findings.h"

/* Says that the records to come are those of the run that this command serves. */
void sources_trust_records(void);
/* For such a record, notes in the innermost frame a hash of what its source file holds now. */
void sources_vouch_for(struct stack stack);
/* The frame's file, if it can be shown to be its source. Else NULL. */
FILE *sources_open(const struct frame *frame);
/* Whether one of its stacks begins in a file that is here, but is not shown to be its source. */
bool sources_are_misnamed(const struct finding *finding);
