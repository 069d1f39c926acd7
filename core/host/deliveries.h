/* What a signal's arrival says about the program. All of it is async-signal-safe. */
#pragma once

#include "core/interface/process.h"

#include <signal.h>

struct delivery delivery_of(int number, const siginfo_t *info, const ucontext_t *context);
/* The signal's name if it says that the program is broken, and NULL if it only asks it to stop. */
const char *signal_crash_name(int number);
bool signal_is_crash(int number);
bool delivery_is_stack_overflow(const struct delivery *delivery);
