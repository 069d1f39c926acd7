/* Reports on a signal or at an interval, from a thread that exists only if an option asks. */
#pragma once

/* At load, so that a signal that comes before the first GPU call does not kill the process. */
void snapshots_set_up(void);
void snapshots_start(void);
