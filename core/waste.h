/* Advice: what was legal, but need not have been done. Needs the engine's lock. */
#pragma once

#include "core/findings.h"

/* Smaller copies are not worth following one by one. */
enum { SMALLEST_WASTE = 1024 };

/* Copies that could have been left out. */
struct wasted {
    struct work work;
    uint64_t count, bytes;
    bool is_pinned;
};
void waste_report(enum finding_kind kind, const char *reason, struct wasted wasted,
                  const struct block *block, const struct work *earlier);
/* The advice that follows from the counts so far. The command leaves out what is trivial. */
void waste_judge(void);
