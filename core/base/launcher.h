/* What a job launcher says of this process. Safe in a signal handler. */
#pragma once

#include "core/base/options.h"

#include <stdbool.h>

/* Tells the programs that a rank starts that they are not that rank. */
#define RANK_TAKEN_VARIABLE "SPACESAN_RANK_TAKEN"

/* Reads RANK_TAKEN_VARIABLE. */
void launcher_set_up(void);
/* The process uses a GPU, so it is the rank, and its descendants only inherit its variables. */
void launcher_take_rank(void);
/* The value of RANK_TAKEN_VARIABLE for a program that this process starts, or NULL. */
const char *launcher_rank_taken(bool is_same_process);

/* Its rank, in digits, or NULL if it is no rank. */
const char *launcher_rank(void);
/* The same, but a rank's child has that of the rank. */
const char *launcher_inherited_rank(void);
/* How many ranks there are, or 0. */
unsigned long launcher_size(void);
/* Whether MPI says that some of them run on other machines. */
bool launcher_has_remote_ranks(void);
/* What tells its job from others, or NULL. */
const char *launcher_id(void);
/* Whether the process is to leave a raw record in place of a report. */
bool launcher_keeps_raw_records(const struct options *settings);
