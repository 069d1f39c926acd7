/*
 * How what a site holds has changed as the GPU's work went on. Needs the lock.
 *
 * Time is counted in ticks: a tick is a launch, a memset, or a copy that is no upload. So loading a
 * model takes no time, and what a program frees on its way out is not part of any trend.
 */
#pragma once

#include "core/interface/counters.h"

#include <stddef.h>
#include <stdint.h>

enum { TREND_WINDOWS = 64 };

/* The least that any tick of each window saw. Windows double in length as the run goes on. */
struct floors {
    unsigned shift; /* a window lasts 2 to the power of this many ticks */
    unsigned last;  /* the latest window that has a value */
    uint64_t bytes[TREND_WINDOWS];
};

struct trend {
    uint64_t changed_at, held_since; /* it has held something at every tick from the second on */
    uint64_t bytes_at_work, count_at_work; /* as the last tick before changed_at saw them */
    struct floors *floors;                 /* NULL while all of them would be 0 */

    uint64_t first_made_at, last_made_at;
    uint64_t rises, rose_at; /* at how many ticks the count reached a new high, and the last */
    uint64_t rises_after_frees, frees_at_rise; /* the frees are those of its place, or its pool */

    moment_t last_made;    /* the site's latest allocation, on the clock of stream order */
    uint64_t bytes_reused; /* of blocks, since freed, that a kernel was given after that */
};

uint64_t trend_now(void);
/* The site has held this much since its last change. Call it before each change. */
void trend_advance(struct trend *trend, uint64_t bytes, uint64_t count);
