/* Each step keeps its highest value, so no peak is lost when steps are joined. */
#include "core/model/usage_history.h"

#include "core/base/clock.h"
#include "core/base/compiler.h"

uint64_t usage_history_now(void)
{
    static PER_PROCESS uint64_t first;
    uint64_t now = clock_read(CLOCK_MONOTONIC_COARSE);
    if (!first)
        first = now;
    return (now - first) / 1000000;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void usage_history_note(struct usage_history *timeline, uint64_t milliseconds, uint64_t before,
                        uint64_t after)
{
    uint64_t *highest = timeline->highest;
    for (; milliseconds >> timeline->shift >= USAGE_HISTORY_STEPS; timeline->shift++) {
        for (unsigned i = 0; i <= timeline->last / 2; i++)
            highest[i] =
                larger(highest[2 * i], 2 * i < timeline->last ? highest[2 * i + 1] : before);
        timeline->last /= 2;
    }
    while (timeline->last < milliseconds >> timeline->shift)
        highest[++timeline->last] = before;
    highest[timeline->last] = larger(highest[timeline->last], after);
}
