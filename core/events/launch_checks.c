/* Finds the blocks that a launch points to, and calls each check that follows launches. */
#include "core/events/launch_checks.h"

#include "core/base/lock.h"
#include "core/checks/access/arguments.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/message_races.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/access/races.h"
#include "core/checks/access/red_zones.h"
#include "core/checks/access/tensor_zones.h"
#include "core/checks/waste/unused.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/launch_targets.h"
#include "core/model/order.h"
#include "core/strict/tensor_poison.h"

static void note_use(struct call *call, const struct work *launch, struct pointer_candidate word,
                     struct block *block, const struct launch_targets *targets)
{
    if (block_place(block).space == SPACE_PINNED)
        pending_copies_forget(block->range.start, block->range.size);
    if (!activity_of(block))
        return;
    if (block->born)
        tensor_poison_note_use_locked(call, block);
    bool is_whole = arguments_is_whole(word, block, targets);
    if (is_whole)
        races_check_launch(call, launch, block);
    bool site_is_new = activity_note_launch(block->activity, launch, is_whole);
    red_zones_note_launch_locked(block, site_is_new);
}

void launch_checks_run(struct call *call, const struct work *launch, const struct kernel *kernel,
                       const struct checked_kernel *checked, const struct pointer_candidates *words,
                       struct unresolved *unresolved)
{
    static struct launch_targets targets; /* too large for a small stack, and under the lock */
    ASSERT_LOCKED();
    launch_targets_find(&targets, words);
    arguments_check(call, launch, &targets, unresolved);
    for (const struct launch_target *each = targets.items; each < targets.items + targets.count;
         each++) {
        if (each->block)
            note_use(call, launch, each->word, each->block, &targets);
        if (each->block && each->part && !each->part->freed)
            note_use(call, launch, each->word, each->part, &targets);
    }
    tensor_zones_note_launch_locked(call, launch, kernel, &targets);
    message_races_check_launch(launch, &targets);
    unused_note_launch(&targets, checked);
    initialisation_note_launch(&targets, checked, order_device(launch->moment));
}
