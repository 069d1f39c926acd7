/* Finds the processes that a program leaves running. They become our children when it ends. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/* Before the program starts. */
void descendants_adopt(void);
/* Gives them a moment to end. Returns a new array that names each one that did not, and may use a
 * GPU. */
json_t *descendants_await(int milliseconds);
bool process_is_stopped(pid_t pid);
