/* Writes the run record: all that the core knows, as JSON with raw addresses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECORD_FORMAT 1

struct ending {
    int signal; /* that ended the process, or 0 */
    int status;
};

struct record_context {
    struct ending ending;
    uint64_t run_start; /* in nanoseconds: output files newer than this are a sibling's */
};

/* Async-signal-safe. Needs the engine's lock, unless that cannot be had any more. */
bool record_write(int file, const struct record_context *context);
/* One line of counts, for when no command turns the record into a report. */
void record_log_summary(void);
