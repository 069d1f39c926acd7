/* Makes sure that every way of ending leads to one report. */
#pragma once

#include "core/interface/process.h"

/* Reports once, and returns the status to exit with. Async-signal-safe with END_TERMINATED. */
int process_finish(struct ending ending, enum process_end end);
/* From the handler of the signal that will end the process, on a roomy stack. */
void process_finish_by_signal(int number, const struct delivery *cause, const ucontext_t *context);

/* With halt_on_error, these report and exit once there is an error. */
void process_halt_if_due(void);
void process_halt_in_handler_if_due(const ucontext_t *context);
