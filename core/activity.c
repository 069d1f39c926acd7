/* Keeps the records of use, which only blocks that are used have. */
#include "core/activity.h"

#include "core/arena.h"
#include "core/order.h"

struct activity *activity_of(struct block *block)
{
    if (!block->activity)
        block->activity = arena_allocate(sizeof *block->activity);
    return block->activity;
}

void activity_free(struct activity *activity)
{
    if (activity)
        words_free(&activity->contents);
    arena_free(activity, sizeof *activity);
}

static bool is_repeat(const struct work *earlier, const struct work *launch)
{
    return earlier->stack == launch->stack && earlier->kernel == launch->kernel &&
           moment_timeline(earlier->moment) == moment_timeline(launch->moment);
}

bool activity_note_launch(struct activity *activity, const struct work *launch, bool given_whole)
{
    size_t at = 0;
    while (at < RECENT_LAUNCHES - 1 && !is_repeat(&activity->launches[at], launch))
        at++;
    bool is_new = !is_repeat(&activity->launches[at], launch);
    if (activity->launches[0].moment == launch->moment)
        given_whole |= activity->given_whole[0];
    else
        activity->launch_count++;
    for (; at > 0; at--) {
        activity->launches[at] = activity->launches[at - 1];
        activity->given_whole[at] = activity->given_whole[at - 1];
    }
    activity->launches[0] = *launch;
    activity->given_whole[0] = given_whole;
    return is_new;
}
