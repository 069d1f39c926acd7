/* Judges what was never given back: leak, resource-leak and held-at-exit. */
#pragma once

#include "core/call.h"

/* Call these two without the engine's lock. */
/* Notes what the globals hold, before their destructors run. */
void leaks_exit_begins(void);
/* A context has gone, and has taken everything in it along. */
void leaks_context_destroyed(struct call *call, uintptr_t context);

/* Searches again if it must. Without the lock, and only if the process ends of its own accord. */
void leaks_prepare_verdict(void);
/* Reports all that is still live. Needs the lock. */
void leaks_judge(bool killed);
/* Reports the memory that was made after a serial number and is live. Needs the lock. */
void leaks_judge_since(uint64_t checkpoint);
