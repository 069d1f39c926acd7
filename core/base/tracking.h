/* Whether spacesan still tracks the process, and what it has to say of the things it missed. */
#pragma once

#include "core/base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tracking {
    atomic_bool must_halt;
    atomic_bool used;       /* the process did something worth a report */
    atomic_bool stopped;    /* calls now pass through unseen */
    atomic_bool incomplete; /* something may have gone unseen */
};
extern struct tracking tracking;

/* Reads first, since an atomic store is slow, and this is on the path of every call. */
static inline void tracking_note_use(void)
{
    if (!tracking.used)
        tracking.used = true;
}

/* Adds a sentence to the report, once. The text must outlive the process. */
COLD void tracking_notice(const char *text);
/* A notice of something that spacesan could not see: the report is marked incomplete. */
void tracking_gap(const char *text);
/* The notices and gaps in the order in which they came, and then NULL. */
const char *tracking_nth_notice(size_t index);
/* Says so once and stops tracking. The program runs on. */
COLD void tracking_fail(const char *text);
#define OUT_OF_OWN_MEMORY "spacesan ran out of memory for its own records"

/* Zeroes every PER_PROCESS variable, the lock among them. */
void tracking_forget_parent(void);
