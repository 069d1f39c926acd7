/* Changes signals' actions and masks for spacesan itself, past its own interposers. */
#pragma once

#include <signal.h>

/* Blocks all signals on the calling thread, and gives the mask that it had. */
void signals_block_all(sigset_t *before);

/* The real sigaction. */
int signals_set_action(int number, const struct sigaction *action, struct sigaction *old);
