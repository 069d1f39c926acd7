/* Each step keeps its highest value, so no peak is lost when steps are joined. */
#include "core/model/usage_history.h"

#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"

uint64_t usage_history_now(void)
{
    ASSERT_LOCKED();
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

void usage_history_note(struct usage_history *history, uint64_t milliseconds, uint64_t before,
                        uint64_t after)
{
    ASSERT_LOCKED();
    uint64_t *highest = history->highest;
    /* While the time lies past the last step, pairs of steps are joined. */
    for (; milliseconds >> history->shift >= USAGE_HISTORY_STEPS; history->shift++) {
        for (unsigned i = 0; i <= history->last / 2; i++)
            highest[i] =
                larger(highest[2 * i], 2 * i < history->last ? highest[2 * i + 1] : before);
        history->last /= 2;
    }
    while (history->last < milliseconds >> history->shift)
        highest[++history->last] = before;
    highest[history->last] = larger(highest[history->last], after);
}
