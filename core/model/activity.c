/* Keeps a block's history of launches and writes. Only blocks that are used have one. */
#include "core/model/activity.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/interface/counters.h"
#include "core/interface/operations.h"
#include "core/model/candidates.h"
#include "core/model/order.h"

NOINLINE struct activity *activity_new(void)
{
    return arena_allocate(sizeof(struct activity));
}

void activity_free(struct activity *activity)
{
    if (!activity)
        return;
    candidates_free(&activity->staging.addresses);
    if (activity->conflicts.predecessor)
        arena_free(activity->conflicts.predecessor, activity->conflicts.predecessor_size);
    arena_free(activity, sizeof *activity);
}

void activity_note_write(struct activity *activity, moment_t moment)
{
    ASSERT_LOCKED();
    activity->written_at = moment;
    activity->write_count++;
}

bool activity_launches_are_finished(const struct activity *activity)
{
    ASSERT_LOCKED();
    for (size_t i = 0; i < RECENT_LAUNCHES; i++)
        if (!order_is_finished(activity->launches[i].moment))
            return false;
    return true;
}

static bool is_same_site_and_stream(const struct work *earlier, const struct work *launch)
{
    return earlier->stack == launch->stack && earlier->kernel == launch->kernel &&
           moment_timeline(earlier->moment) == moment_timeline(launch->moment);
}

bool activity_note_launch(struct activity *activity, const struct work *launch,
                          bool was_whole_argument)
{
    ASSERT_LOCKED();
    /* One launch may point into the block several times. */
    if (activity->launches[0].moment == launch->moment)
        was_whole_argument |= activity->was_whole_argument[0];
    else
        activity->launch_count++;
    /*
     * The launch goes to the front, and pushes the others back until it displaces its own
     * predecessor. In a loop that is usually the first.
     */
    struct work moving = *launch;
    for (size_t i = 0; i < RECENT_LAUNCHES; i++) {
        struct work displaced = activity->launches[i];
        bool was_whole = activity->was_whole_argument[i];
        activity->launches[i] = moving;
        activity->was_whole_argument[i] = was_whole_argument;
        if (is_same_site_and_stream(&displaced, launch))
            return false;
        moving = displaced;
        was_whole_argument = was_whole;
    }
    return true;
}
