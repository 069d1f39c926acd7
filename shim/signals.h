/* Reports before a fatal signal takes effect, while the program sees only its own handlers. */
#pragma once

#include <signal.h>
#include <stdbool.h>

void signals_set_up(void);
void signals_install(void);
/* Whether this thread runs the program's own handler of a signal that is fatal by default. */
bool signals_handling_fatal(void);
void signals_block_all(sigset_t *before);
/* The real sigaction. */
int signals_set_action(int number, const struct sigaction *action, struct sigaction *old);
