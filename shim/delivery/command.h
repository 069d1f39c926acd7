/* Runs the spacesan command on a record. Async-signal-safe. All signals must be blocked. */
#pragma once

#include "core/interface/process.h"

enum { COMMAND_PASSED, COMMAND_FAILED_VERDICT };

void command_set_up(const char *options_text);
/* The real path of this library, or "". */
const char *command_library(void);
/* The value for RUN_START_VARIABLE. */
const char *command_run_start(void);
/* One thread at a time may write a record or run the command. Take this before the core's lock. */
void command_lock(void);
void command_unlock(void);
/* Whether the options name a file that was written before this run. Needs that lock. */
bool command_has_earlier_report(void);
/* Opens an anonymous file in memory. */
int command_open_scratch(void);
/* Sets the context's run_start, and writes the record to such a file. -1 on failure. */
int command_stage_record(struct record_context *context);

struct request {
    int record;        /* a descriptor, which command_report closes */
    int output;        /* the descriptor for the text report */
    const char *json;  /* a pattern in place of the option's, or NULL */
    const char *flag;  /* one more flag for `spacesan report`, or NULL */
    bool writes_files; /* those that the options name */
};
/* Returns the command's status. Any other than those above means that there is no report. */
int command_report(struct request request);
