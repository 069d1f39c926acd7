/* Only a site that holds memory for a whole window gets floors, so temporaries cost little. */
#include "core/model/trends.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/model/totals.h"

#include <stdbool.h>

enum { MOST_WITH_FLOORS = 1 << 15 };

static PER_PROCESS unsigned with_floors;

uint64_t trend_now(void)
{
    ASSERT_LOCKED();
    return totals.launches + totals.memsets + totals.copies - totals.uploads;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The floors up to the site's last change are taken to be 0. */
COLD static void begin_floors(struct trend *trend)
{
    if (with_floors == MOST_WITH_FLOORS) {
        tracking_notice("over 32768 sites held memory for long; later ones are not checked for "
                        "growth");
        return;
    }
    struct floors *floors = trend->floors = arena_allocate(sizeof *floors);
    if (!floors)
        return;
    with_floors++;
    while (trend->changed_at >> floors->shift >= TREND_WINDOWS)
        floors->shift++;
    floors->last = trend->changed_at >> floors->shift;
}

/* Says whether any floor is left above 0. */
COLD static bool join_windows(struct floors *floors)
{
    uint64_t *bytes = floors->bytes, any = 0;
    for (size_t i = 0; i <= floors->last / 2; i++)
        any |= bytes[i] = smaller(bytes[2 * i], bytes[smaller(2 * i + 1, floors->last)]);
    floors->last /= 2;
    floors->shift++;
    return any;
}

static void extend_floors(struct trend *trend, uint64_t bytes, uint64_t last_tick)
{
    struct floors *floors = trend->floors;
    while (last_tick >> floors->shift >= TREND_WINDOWS) {
        if (!join_windows(floors) && !bytes) {
            arena_free(floors, sizeof *floors);
            trend->floors = NULL;
            with_floors--;
            return;
        }
    }
    if (trend->changed_at >> floors->shift == floors->last)
        floors->bytes[floors->last] = smaller(floors->bytes[floors->last], bytes);
    while (floors->last < last_tick >> floors->shift)
        floors->bytes[++floors->last] = bytes;
}

void trend_advance(struct trend *trend, uint64_t bytes, uint64_t count)
{
    uint64_t now = trend_now();
    if (now <= trend->changed_at) /* a launch that fails takes its tick back */
        return;
    if (!bytes)
        trend->held_since = now;
    else if (!trend->floors && now - trend->held_since > now / (TREND_WINDOWS / 2))
        begin_floors(trend);
    if (trend->floors)
        extend_floors(trend, bytes, now - 1);
    trend->bytes_at_work = bytes;
    trend->count_at_work = count;
    trend->changed_at = now;
}
