/* Advice: what was legal, but need not have been done. Needs the lock. */
#pragma once

#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"

/* Smaller copies are not worth following one by one. */
enum { SMALLEST_WASTE = 1024 };

/* Adds advice, with an estimate of the time that was lost. The block and `earlier` may be NULL. */
void waste_report(enum finding_reason reason, struct wasted wasted, const struct block *block,
                  const struct work *earlier);
/* The advice that follows from the counts so far. The command leaves out what is trivial. */
void waste_judge(void);
