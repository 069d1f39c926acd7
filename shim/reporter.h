/* Gets the run record to whoever makes the report. Async-signal-safe. Signals must be blocked. */
#pragma once

#include "core/record.h"

void reporter_set_up(void);
/* The process has begun to use a GPU, so `spacesan run` is to miss its record if none comes. */
void reporter_announce(void);
/* These need the command's lock and the engine's. The first says whether the verdict has failed. */
bool reporter_deliver(struct ending ending);
bool reporter_keep_record(struct ending ending);
