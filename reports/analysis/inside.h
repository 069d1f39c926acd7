/* Findings from inside kernels, whose frames come with their lines and need no look-up. */
#pragma once

#include "reports/model/record.h"
#include "reports/symbols/folding.h"

/* Sets the finding's stacks inside the kernel, and the name that the source gives its array. */
void inside_resolve(struct resolver resolver, const struct raw_finding *raw,
                    struct finding *finding);
/*
 * Drops a read of unwritten shared memory if a race or an overrun in the same launch explains it:
 * the write came too late, or went astray. Also drops the warning on a launch's argument if
 * the access through it was caught inside.
 */
void inside_drop_mere_effects(struct findings *findings);
