/* Which signal's handler of the program a thread is running. Async-signal-safe. */
#pragma once

#include "core/host/address_space.h"
#include "core/interface/process.h"

#include <stdbool.h>

/* Call these two around the program's handler. The first returns what to give the second. */
struct delivery handled_signals_enter(const struct delivery *delivery);
void handled_signals_leave(const struct delivery *delivery, struct delivery outer);

/* The signal whose handler this thread is running, or NULL. A fault comes before what it led to. */
const struct delivery *signals_being_handled(void);
/* Copies the last fault that a handler on any thread was given. False if there is none. */
bool handled_signals_latest_fault(struct delivery *fault);

/* Whether a frame of the calling thread lies in this code. False while it holds the lock. */
bool thread_is_running(struct span code);
