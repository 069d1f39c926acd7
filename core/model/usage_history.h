/* Live bytes over time, in a fixed number of steps that lengthen as the run goes on. Needs the
 * lock. */
#pragma once

#include <stdint.h>

enum { USAGE_HISTORY_STEPS = 256 };

struct usage_history {
    unsigned shift; /* a step lasts 2 to the power of this many milliseconds */
    unsigned last;  /* the step of the latest change */
    uint64_t highest[USAGE_HISTORY_STEPS];
};

/* Milliseconds since the first time that this was asked. */
uint64_t usage_history_now(void);
/* The bytes have been `before` since the last change, and are now `after`. */
void usage_history_note(struct usage_history *history, uint64_t milliseconds, uint64_t before,
                        uint64_t after);
