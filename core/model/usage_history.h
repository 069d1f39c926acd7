/*
 * Live bytes over time, in a fixed number of steps that lengthen as the run goes on, and each
 * site's share of them. Needs the lock.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { USAGE_HISTORY_STEPS = 256 };

struct usage_history {
    unsigned shift;   /* a step lasts 2 to the power of this many milliseconds */
    unsigned last;    /* the step of the latest change */
    uint64_t changes; /* how many there have been */
    struct past_shares *shares;
    struct high {
        uint64_t bytes;
        uint64_t change; /* the number of the change that reached it */
    } highs[USAGE_HISTORY_STEPS];
};

/* One site's part in a history. */
struct share {
    uint64_t since;           /* the number of the site's latest change */
    struct past_shares *past; /* NULL while it has been too small to matter */
};

/* Milliseconds since the first time that this was asked. */
uint64_t usage_history_now(void);
/* Brings the history up to this time. The bytes have been live since the last change. */
void usage_history_advance(struct usage_history *history, uint64_t milliseconds, uint64_t live);
/* A site that has `held` some bytes changes them, after which `live` bytes are in use. */
void usage_history_change(struct usage_history *history, struct share *share, uint64_t held,
                          uint64_t live);
/* What a site that now `holds` some bytes held at the high of a step. */
uint64_t usage_history_share(const struct usage_history *history, const struct share *share,
                             uint64_t holds, unsigned step);
