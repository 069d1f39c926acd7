/*
 * Each step keeps its high, so no peak is lost when steps are joined.
 *
 * A site's share of a step is what it held at the moment of that high, so the shares add up to it.
 * They are filled in late. Changes are numbered, and each high has the number of the change that
 * reached it. When a site changes, every high since its previous change saw the bytes that it is
 * giving up. In a steady loop there is no such high, and a change costs one comparison.
 */
#include "core/model/usage_history.h"

#include "core/base/arena.h"
#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"

enum { MOST_SHARES = 4096 };

struct past_shares {
    struct past_shares *next;
    uint64_t bytes[USAGE_HISTORY_STEPS];
};

static PER_PROCESS unsigned share_count;

uint64_t usage_history_now(void)
{
    ASSERT_LOCKED();
    static PER_PROCESS uint64_t first;
    uint64_t now = clock_read(CLOCK_MONOTONIC_COARSE);
    if (!first)
        first = now;
    return (now - first) / 1000000;
}

COLD static void join_steps(struct usage_history *history)
{
    struct high *highs = history->highs;
    for (unsigned i = 0; i <= history->last / 2; i++) {
        unsigned higher = 2 * i;
        higher += higher < history->last && highs[higher + 1].bytes > highs[higher].bytes;
        highs[i] = highs[higher];
        for (struct past_shares *past = history->shares; past; past = past->next)
            past->bytes[i] = past->bytes[higher];
    }
    history->last /= 2;
    history->shift++;
}

void usage_history_advance(struct usage_history *history, uint64_t milliseconds, uint64_t live)
{
    ASSERT_LOCKED();
    while (milliseconds >> history->shift >= USAGE_HISTORY_STEPS)
        join_steps(history);
    while (history->last < milliseconds >> history->shift)
        history->highs[++history->last] = (struct high){.bytes = live, .change = history->changes};
}

/* At first 1/4096 of the high is enough. The bar rises as room runs out, up to 1/32. */
static bool deserves_past(const struct usage_history *history, uint64_t held)
{
    unsigned shift = 12 - share_count / (MOST_SHARES / 8);
    return share_count < MOST_SHARES && held > history->highs[history->last].bytes >> shift;
}

COLD static void fill_past(struct usage_history *history, struct share *share, uint64_t held)
{
    if (!share->past && (share->past = arena_allocate(sizeof *share->past))) {
        share->past->next = history->shares;
        history->shares = share->past;
        share_count++;
    }
    for (unsigned step = history->last + 1;
         share->past && step-- > 0 && history->highs[step].change >= share->since;)
        share->past->bytes[step] = held;
}

void usage_history_change(struct usage_history *history, struct share *share, uint64_t held,
                          uint64_t live)
{
    ASSERT_LOCKED();
    struct high *high = &history->highs[history->last];
    if (high->change >= share->since && (share->past || deserves_past(history, held)))
        fill_past(history, share, held);
    share->since = ++history->changes;
    if (live > high->bytes)
        *high = (struct high){.bytes = live, .change = history->changes};
}

uint64_t usage_history_share(const struct usage_history *history, const struct share *share,
                             uint64_t holds, unsigned step)
{
    ASSERT_LOCKED();
    if (history->highs[step].change >= share->since)
        return holds;
    return share->past ? share->past->bytes[step] : 0;
}
