/* Lets a thread whose stack has overflowed still run a signal handler. */
#pragma once

/* Gives the calling thread an alternate signal stack. Threads that start later get theirs. */
void signal_stacks_set_up(void);
