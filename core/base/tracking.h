/* What the report says of the things that spacesan missed. None of this needs the lock. */
#pragma once

#include "core/base/compiler.h"
#include "core/base/tracking_state.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Adds a sentence to the report, once. The text must outlive the process. */
COLD void tracking_notice(const char *text);
/* A notice of something that spacesan could not see: the report is marked incomplete. */
void tracking_gap(const char *text);
/* The notices and gaps in the order in which they came, and then NULL. */
const char *tracking_nth_notice(size_t index);
/* Says so once and stops tracking. The program runs on. */
COLD void tracking_fail(const char *text);
#define OUT_OF_OWN_MEMORY "spacesan ran out of memory for its own records"

/* Zeroes every PER_PROCESS variable, the lock among them. */
void tracking_forget_parent(void);
