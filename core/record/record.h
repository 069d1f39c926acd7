/* Writes the run record: all that the core knows, as JSON with raw addresses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct finding;

struct ending {
    int signal; /* that ended the process, or 0 */
    int status;
    bool is_yet_to_come;
};

struct record_context {
    struct ending ending;
    uint64_t run_start; /* in nanoseconds: output files newer than this are a sibling's */
    /* Optional. The record then has these findings, and no tables. */
    bool (*wants)(const struct finding *finding);
    bool names_outputs;     /* the record says where `spacesan run` is to put this report */
    const char *run_folder; /* optional: where to leave copies of the binaries */
};

/* Async-signal-safe. Needs the lock, unless that cannot be had any more. */
bool record_write(int file, const struct record_context *context);
/* One line of counts, for when no command turns the record into a report. Returns the errors. */
uint64_t record_log_summary(bool only_errors);
