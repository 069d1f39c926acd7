/* Finds the processes that a program leaves running. They become our children when it ends. */
#pragma once

#include "reports/support/values.h"

#include <stdbool.h>
#include <sys/types.h>

/* Makes this process the parent of the program's orphans. Call it before the program starts. */
void descendants_adopt(void);
/* Waits this long for the descendants to end. Names those that still run and may use a GPU. */
struct texts descendants_await(struct storage *storage, int milliseconds);
bool process_is_stopped(pid_t pid);
