/* Gets the run record to whoever makes the report. Async-signal-safe. Signals must be blocked. */
#pragma once

#include "core/interface/process.h"

/* Reads which folder `spacesan run` has named, if any. */
void reporter_set_up(void);
/* Whether the process runs under `spacesan run`, which then writes the reports. */
bool reporter_is_supervised(void);
/* Tells `spacesan run` what this process does that escapes it. Both are safe after vfork. */
void reporter_leave_gap(const char *subject, const char *deed);
void reporter_withdraw_gap(const char *subject);
/* The process has begun to use a GPU, so `spacesan run` is to miss its record if none comes. */
void reporter_announce(void);
/*
 * These need the command's lock. reporter_deliver makes the final report, and says whether the
 * verdict has failed.
 */
bool reporter_deliver(struct ending ending);
void reporter_keep_record(struct ending ending);
bool reporter_has_delivered(void);
