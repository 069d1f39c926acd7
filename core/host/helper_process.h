/* Short-lived processes that the program cannot see, by SIGCHLD or by wait(). */
#pragma once

#include "core/host/scratch.h"

/*
 * Runs the job in a process that shares this one's memory, on a stack of its own, and waits for it.
 * Unlike a thread, it may trace the program's threads. False if it ran out of time, or died.
 */
bool helper_process_run(void (*job)(void *), void *data, struct scratch *scratch, unsigned seconds);
/* The same in a copy of this process, which can do it no harm. */
bool helper_process_run_in_copy(void (*job)(void *), void *data, unsigned seconds);
/* Within a job, runs a step that may fault. False if it did, or if this is no helper process. */
bool helper_process_try(void (*step)(void *), void *data);
