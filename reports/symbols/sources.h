/* Decides which files a page may quote, since a report from elsewhere can name any file. */
#pragma once

#include "reports/model/findings.h"

/* Declares that the records are of the present run, so the files that they name are trusted. */
void sources_trust_records(void);
/*
 * If the records are trusted, stores a hash of the source file in the stack's location and in its
 * caller, unless the file was edited. `began` is the start of the process, in milliseconds since
 * 1970.
 */
void sources_vouch_for(struct stack stack, long long began);
/* The frame's file, if it can be shown to be its source. Else NULL. */
FILE *sources_open(const struct frame *frame);
/* Whether a file of the frame's name can be read. */
bool sources_are_here(const struct frame *frame);
/* Whether the file and the frame's binary are both here, and the binary does not name the file. */
bool sources_are_misnamed(const struct frame *frame);
