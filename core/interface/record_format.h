/* What the library and the command agree on about run records. */
#pragma once

#include "core/base/memo.h"

#include <sys/stat.h>

#define RECORD_FORMAT 1

/* After the name of an output's option, it makes the key of that output's path in a record. */
#define RECORD_OUTPUT_SUFFIX "_path"

/*
 * `spacesan run` names a folder in which the processes under it leave their records. A process
 * makes an empty file TIME.PID there when it first uses a GPU. At its end it writes TIME.PID~, and
 * renames that. The link .name.PID leads nowhere: its text is the process's command. Other
 * hidden files are copies of binaries, which the records refer to.
 */
#define NAME_PREFIX ".name."
#define RUN_FOLDER_VARIABLE "SPACESAN_RUN_FOLDER"
#define RUN_START_VARIABLE "SPACESAN_RUN_START"

/* A file gap.SUBJECT.PID in that folder holds one sentence on what has escaped the checks. */
#define GAP_PREFIX "gap."
#define GAP_OF_REMOTE_RANKS "remote"
enum { LONGEST_GAP = 256 };

/* Changes when the file is written. It tells files apart that have no build id. */
static inline uint64_t file_stamp(const struct stat *status)
{
    return memo_mix(memo_mix(status->st_size, status->st_mtim.tv_sec), status->st_mtim.tv_nsec) >>
           1;
}

/* The command calls no shorter rise growth, so the library need not pass one on. */
enum { GROWTH_FEWEST_STEPS = 8 };
