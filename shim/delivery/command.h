/* Runs the spacesan command on a record. Async-signal-safe. All signals must be blocked. */
#pragma once

#include "core/record/record.h"

enum { COMMAND_PASSED, COMMAND_FAILED_VERDICT };

void command_set_up(const char *options_text);
/* The real path of this library, or "". */
const char *command_library(void);
/* The value for RUN_START_VARIABLE. */
const char *command_run_start(void);
/* Only one thread at a time may write a record or run the command. Take it before the engine's
 * lock. */
void command_lock(void);
void command_unlock(void);
/* A file in memory. */
int command_open_scratch(void);
/* Sets the context's run_start, and writes the record to such a file. -1 on failure. */
int command_stage_record(struct record_context *context);

struct request {
    int record; /* is closed afterwards */
    int output;
    const char *json; /* a pattern */
    const char *flag; /* optional */
    bool writes_files;
};
/* Returns the command's status. Any other than those above means that there is no report. */
int command_report(struct request request);
