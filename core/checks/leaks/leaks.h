/* Judges what was never given back: leak, resource-leak and held-at-exit. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/process.h"

#include <ucontext.h>

/* Call these three without the lock. */

/*
 * Notes what the program holds, before its destructors run. Once main has returned, nothing on
 * this thread's stack is live. Only the first call counts.
 */
void leaks_search_before_exit(bool main_has_returned);
/* Searches again if it must. With END_TERMINATED it is async-signal-safe. */
void leaks_search_at_end(const struct last_moment *moment);
/* Reports what a destroyed context took along. False if that is left to the end of the process. */
bool leaks_judge_context(struct call *call, uintptr_t context, bool is_reset);

/* These two need the lock. */

/* Reports all that is still live. */
void leaks_report(enum process_end end);
/* Reports the memory that was allocated after a serial number and is still live. */
void leaks_judge_since(uint64_t checkpoint);
