/* The re-entry guard: what a runtime calls on its own behalf passes through unseen. */
#pragma once

#include "core/call.h"

enum guard_flags {
    GUARD_PER_THREAD = 1, /* the variant for per-thread default streams */
    GUARD_PASSIVE = 2,    /* not a use of the GPU: always handled, and starts nothing */
};

/* Fills the call in, and says whether it is to be handled. guard_leave must follow either way. */
bool guard_enter(struct call *call, const struct backend *backend, const char *api, unsigned flags);
void guard_leave(struct call *call);
