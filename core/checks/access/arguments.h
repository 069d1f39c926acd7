/*
 * Checks a kernel's arguments: use-after-free, device-accessed-host and wrong-device. Needs the
 * lock, except where a name says otherwise.
 */
#pragma once

#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/launch_targets.h"

enum { MOST_UNRESOLVED = MOST_PARAMETERS }; /* only whole arguments are ever unresolved */

/* Candidates on which only the system and the runtime can give a verdict. */
struct unresolved {
    struct pointer_candidate items[MOST_UNRESOLVED];
    size_t count;
};

/* What it cannot decide is added to `unresolved`. */
void arguments_check(struct call *call, const struct work *launch,
                     const struct launch_targets *targets, struct unresolved *unresolved);
void arguments_resolve_unlocked(struct call *call, const struct work *launch,
                                const struct unresolved *unresolved);

/* Whether the value may be the end of a range in a live block, and so points to nothing. */
bool arguments_is_end_of_block(uintptr_t value);
/*
 * Whether the candidate is a whole argument that stands for the live block in which it lies. It may
 * instead end the block in front, if that block is among the launch's `targets`.
 */
bool arguments_is_whole(struct pointer_candidate candidate, const struct block *block,
                        const struct launch_targets *targets);
/* Adds the details that say where in the arguments the candidate lies, and where it points. */
void arguments_describe(struct finding *finding, struct pointer_candidate candidate,
                        const struct block *block);
