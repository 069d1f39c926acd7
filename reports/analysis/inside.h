/* Findings from inside kernels, whose frames come with their lines and need no look-up. */
#pragma once

#include "reports/model/record.h"
#include "reports/symbols/folding.h"

/* Gives the finding its stacks inside the kernel, if it has any, and the source's name for an
 * array. */
void inside_resolve(struct resolver resolver, const struct raw_finding *raw,
                    struct finding *finding);
/* Shared memory is unwritten if a write came too late or went astray, and those say what is wrong.
 */
void inside_drop_mere_effects(struct findings *findings);
