/* Whether a fault would reach our handler. The kernel kills a thread that blocks the signal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* On each new thread, without the lock. */
void signal_masks_add_thread(uintptr_t start_routine);
/* Whether the caller blocks SIGSEGV, or another thread that runs the program. Needs the lock. */
bool signal_masks_block_faults(void);
