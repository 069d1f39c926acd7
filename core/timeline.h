/* Live bytes over time, in a fixed number of steps that grow longer as the process does. */
#pragma once

#include <stdint.h>

enum { TIMELINE_STEPS = 256 };

struct memory_timeline {
    unsigned shift, last; /* a step lasts 2 to the shift milliseconds */
    uint64_t highest[TIMELINE_STEPS];
};

/* Since the first time that this was asked. */
uint64_t timeline_milliseconds(void);
/* The bytes have been `before` since the last change, and are now `after`. */
void timeline_note(struct memory_timeline *timeline, uint64_t milliseconds, uint64_t before,
                   uint64_t after);
