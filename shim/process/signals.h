/* Reports before a fatal signal takes effect, and keeps the program's handlers out of our lock. */
#pragma once

#include "core/checks/access/crashes.h"

void signals_set_up(void);
void signals_install(void);
/* The signal whose handler this thread is running, or NULL. A fault comes before what it led to. */
const struct delivery *signals_being_handled(void);
void signals_block_all(sigset_t *before);
/* The real sigaction. */
int signals_set_action(int number, const struct sigaction *action, struct sigaction *old);
