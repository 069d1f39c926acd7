/* Keeps the records of use, which only blocks that are used have. */
#include "core/activity.h"

#include "core/arena.h"
#include "core/engine.h"
#include "core/order.h"

APART void activity_begin(struct block *block)
{
    block->activity = arena_allocate(sizeof *block->activity);
}

void activity_free(struct activity *activity)
{
    if (!activity)
        return;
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
    if (activity->launches[0].moment == launch->moment)
        given_whole |= activity->given_whole[0];
    else
        activity->launch_count++;
    /* Each takes the place of the next. A shift would be compiled into calls of memmove. */
    struct work moving = *launch;
    for (size_t i = 0; i < RECENT_LAUNCHES; i++) {
        struct work displaced = activity->launches[i];
        bool was_whole = activity->given_whole[i];
        activity->launches[i] = moving;
        activity->given_whole[i] = given_whole;
        if (is_repeat(&displaced, launch))
            return false;
        moving = displaced;
        given_whole = was_whole;
    }
    return true;
}
