/* Checks what a kernel is given: use-after-free, device-accessed-host and wrong-device. */
#pragma once

#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/pointer_scan.h"

enum { MOST_UNRESOLVED = MOST_PARAMETERS }; /* only a whole argument can be one */

/* Words that the records alone cannot clear. */
struct unresolved {
    struct pointer_candidate words[MOST_UNRESOLVED];
    size_t count;
};

/* These need the lock. Notes the launch in the blocks that it is given. */
void arguments_scan(struct call *call, const struct work *launch,
                    const struct pointer_candidates *words, struct unresolved *unresolved);
/* Adds the details that say where in the arguments the word lies, and where it points. */
void arguments_describe(struct finding *finding, struct pointer_candidate word,
                        const struct block *block);
/* A range may end where freed memory begins. */
bool arguments_is_end_of_block(uintptr_t value);

/* Asks the runtime and the system about the doubts. Call it without the lock. */
void arguments_settle(struct call *call, const struct work *launch,
                      const struct unresolved *unresolved);
