/* Whether spacesan still tracks the process. The flags are atomic, and need no lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct tracking {
    atomic_bool must_halt;  /* an error was found under halt_on_error */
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
