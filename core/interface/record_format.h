/* What the library and the command agree on about run records. */
#pragma once

#include "core/base/memo.h"

#include <sys/stat.h>

#define RECORD_FORMAT 1

/* `spacesan run` names a folder in which the processes under it leave their records. */
#define RUN_FOLDER_VARIABLE "SPACESAN_RUN_FOLDER"
#define RUN_START_VARIABLE "SPACESAN_RUN_START"

/* Changes when the file is written. It tells files apart that have no build id. */
static inline uint64_t file_stamp(const struct stat *status)
{
    return memo_mix(memo_mix(status->st_size, status->st_mtim.tv_sec), status->st_mtim.tv_nsec) >>
           1;
}
