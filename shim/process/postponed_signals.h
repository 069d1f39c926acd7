/* Puts off a signal that has interrupted the holder of the core's lock. Async-signal-safe. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/*
 * Queues the signal for this thread again, with its original details, and blocks it. It arrives
 * when the handler returns, since that restores the mask.
 */
bool signal_send_again(const siginfo_t *info);

/* Keeps the signal blocked until the unlock. False if it could not be queued again. */
bool signal_postpone(const siginfo_t *info, ucontext_t *context);
/* Hands out a postponed real-time signal, which must be handled before the one that has arrived. */
bool signal_take_postponed(int number, siginfo_t *info);
/* Whether this signal only stood in the queue for a postponed one, and is not the program's. */
bool signal_is_placeholder(const siginfo_t *info);
