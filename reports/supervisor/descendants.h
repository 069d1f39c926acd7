/* Finds the processes that a program leaves running. They become our children when it ends. */
#pragma once

#include "reports/support/values.h"

#include <stdbool.h>
#include <sys/types.h>

/* Before the program starts. */
void descendants_adopt(void);
/* Gives them a moment to end. Names each one that did not, and may use a GPU. */
struct texts descendants_await(struct storage *storage, int milliseconds);
bool process_is_stopped(pid_t pid);
