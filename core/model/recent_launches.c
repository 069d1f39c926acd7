/* Two rings, of launches and of candidates. The counts only grow, and are wrapped on use. */
#include "core/model/recent_launches.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"

enum { LAUNCHES = 4096, CANDIDATES = 1 << 15 }; /* a GPU's queue holds about 1024 launches */

static struct recent_launch launches[LAUNCHES];
static struct pointer_candidate ring[CANDIDATES];
static PER_PROCESS uint64_t launch_count, candidate_count;

struct pointer_candidates recent_launches_room(void)
{
    ASSERT_LOCKED();
    /* A launch's candidates lie in one piece, so the ring's end is skipped if it is too short. */
    size_t left = CANDIDATES - candidate_count % CANDIDATES;
    if (left < MOST_POINTER_CANDIDATES)
        candidate_count += left;
    return (struct pointer_candidates){.items = &ring[candidate_count % CANDIDATES],
                                       .capacity = MOST_POINTER_CANDIDATES};
}

void recent_launches_add(const struct call *call, const struct work *work,
                         const struct pointer_candidates *candidates, uintptr_t graph)
{
    ASSERT_LOCKED();
    launches[launch_count++ % LAUNCHES] =
        (struct recent_launch){.work = *work,
                               .backend = call->backend,
                               .graph = graph,
                               .first_candidate = candidate_count,
                               .candidate_count = candidates->count};
    candidate_count += candidates->count;
}

NOINLINE struct recent_launch *recent_launch_at(moment_t moment)
{
    ASSERT_LOCKED();
    for (uint64_t back = 1; back <= launch_count && back <= LAUNCHES; back++)
        if (launches[(launch_count - back) % LAUNCHES].work.moment == moment)
            return &launches[(launch_count - back) % LAUNCHES];
    return NULL;
}

const struct recent_launch *recent_launch_nth(size_t index)
{
    ASSERT_LOCKED();
    uint64_t at = (launch_count > LAUNCHES ? launch_count - LAUNCHES : 0) + index;
    return at < launch_count ? &launches[at % LAUNCHES] : NULL;
}

struct pointer_candidates recent_launch_candidates(const struct recent_launch *launch)
{
    ASSERT_LOCKED();
    bool are_kept = candidate_count - launch->first_candidate <= CANDIDATES;
    return (struct pointer_candidates){.items = &ring[launch->first_candidate % CANDIDATES],
                                       .count = are_kept ? launch->candidate_count : 0};
}
