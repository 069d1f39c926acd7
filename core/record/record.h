/* Writes the run record: all that the core knows, as JSON with raw addresses. */
#pragma once

#include "core/interface/process.h"

#include <stdbool.h>
#include <stdint.h>

/* Async-signal-safe. Needs the lock, unless that cannot be had any more. */
bool record_write(int file, const struct record_context *context);
/* One line of counts, for when no command turns the record into a report. Returns the errors. */
uint64_t record_log_summary(bool only_errors);
