/* Hands the run record to the spacesan command, which makes the report. */
#pragma once

#include "core/record.h"

void reporter_set_up(void);
/* Async-signal-safe. All signals must be blocked. */
void reporter_deliver(struct ending ending);
