/* Keeps the records of use, which only blocks that are used have. */
#include "core/activity.h"

#include "core/arena.h"
#include "core/engine.h"
#include "core/order.h"

enum { MOST_FOLLOWED = 1 << 16 };

static PER_PROCESS unsigned followed;

/* A record that began later would lack the block's first uses, so a refusal is for good. */
APART void activity_begin(struct block *block)
{
    block->is_unfollowed |= followed == MOST_FOLLOWED;
    if (block->is_unfollowed)
        engine_notice("over 65536 blocks were in use; races, uninitialised reads and waste "
                      "went unchecked for the rest");
    else
        followed += (block->activity = arena_allocate(sizeof *block->activity)) != NULL;
}

void activity_free(struct activity *activity)
{
    if (!activity)
        return;
    followed--;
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
