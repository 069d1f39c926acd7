/* What a job launcher says of this process. Safe in a signal handler. */
#pragma once

#include <stdbool.h>

/* Its rank, in digits, or NULL. */
const char *job_rank(void);
/* How many ranks there are, or 0. */
unsigned long job_size(void);
/* Whether the process is to leave a raw record in place of a report. */
bool job_keeps_raw_records(void);
