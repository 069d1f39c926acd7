/* What the program has asked to happen on each signal. The kernel is given our handler instead. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

void actions_set_up(void);
/* From now on the handler gets each signal that the program handles, or that would end it. */
void actions_take_over(signal_handler *handler);

/* These are async-signal-safe. */
/* The program's handler, SIG_DFL or SIG_IGN. */
sighandler_t actions_handler_of(int number);
/* The same for a signal that is being delivered, which uses a one-shot handler up. */
sighandler_t actions_deliver(int number);
bool signal_is_fatal_by_default(int number);

/*
 * SIGSEGV comes on the alternate stack even if the program's handler has not asked for that, or an
 * overflow would go unreported. Says whether that is so for this signal.
 */
bool actions_borrow_signal_stack(int number);
/* From now on the program's handler of SIGSEGV runs on the stack that it has asked for. */
void actions_stop_borrowing(void);
