/* The life of the process: start, fork and end. */
#pragma once

#include "core/record.h"

/* Runs at the first GPU call. Until then the library does next to nothing. */
void process_start(void);
/* False in a child of vfork, which shares our memory and must leave it alone. */
bool process_is_ours(void);
/* After the first call that gives the process something to report. */
void process_note_use(void);
/* With halt_on_error, reports and exits once there is an error. */
void process_halt_if_due(void);
/* Reports, once, and returns the status to exit with. Async-signal-safe when the process was
 * killed. */
int process_finish(struct ending ending, bool killed);
