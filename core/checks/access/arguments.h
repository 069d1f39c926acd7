/* Checks what a kernel is given: use-after-free, device-accessed-host and wrong-device. */
#pragma once

#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/launch_targets.h"
#include "core/model/pointer_scan.h"

enum { MOST_UNRESOLVED = MOST_PARAMETERS }; /* only a whole argument can be one */

/* Words that the records alone cannot clear. */
struct unresolved {
    struct pointer_candidate words[MOST_UNRESOLVED];
    size_t count;
};

/* The targets are those of the words. Adds to `unresolved` what it cannot decide. */
void arguments_check(struct call *call, const struct work *launch,
                     const struct pointer_candidates *words, const struct launch_targets *targets,
                     struct unresolved *unresolved);
/* Whether the word is a whole argument that stands for this block, and cannot be the end of a range
 * in the block before it. */
bool arguments_is_whole(struct pointer_candidate word, const struct block *block);
/* Adds the details that say where in the arguments the word lies, and where it points. */
void arguments_describe(struct finding *finding, struct pointer_candidate word,
                        const struct block *block);
/* A range may end where freed memory begins. */
bool arguments_is_end_of_block(uintptr_t value);

/* Asks the runtime and the system about the doubts. Call it without the lock. */
void arguments_resolve_unlocked(struct call *call, const struct work *launch,
                                const struct unresolved *unresolved);
