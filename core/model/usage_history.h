/* Live bytes over time, in a fixed number of steps that grow longer as the process does. */
#pragma once

#include <stdint.h>

enum { USAGE_HISTORY_STEPS = 256 };

struct usage_history {
    unsigned shift, last; /* a step lasts 2 to the shift milliseconds */
    uint64_t highest[USAGE_HISTORY_STEPS];
};

/* Since the first time that this was asked. */
uint64_t usage_history_now(void);
/* The bytes have been `before` since the last change, and are now `after`. */
void usage_history_note(struct usage_history *timeline, uint64_t milliseconds, uint64_t before,
                        uint64_t after);
