/* Keeps track of re-entry: what a runtime calls on its own behalf passes through unseen. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

enum hook_flags {
    HOOK_PER_THREAD = 1, /* the variant for per-thread default streams */
    HOOK_PASSIVE = 2,    /* not a use of the GPU: always handled, and starts nothing */
    HOOK_OVERHEARD = 4,  /* handled even when hidden, but then with call->hides_inner false */
    HOOK_OUTLASTS = 8,   /* handled after spacesan has given up, if strict mode has padded blocks */
};

/* Fills the call in, and says whether it is to be handled. reentry_leave must follow either way. */
bool reentry_enter(struct call *call, const struct backend *backend, const char *api,
                   unsigned flags, const void *caller);
void reentry_leave(struct call *call);
/* The child of a fork becomes a process of its own once the call that it was made in is over. */
void reentry_forget_parent_after_call(void);
/* For a call that may run the program's own code: what that code calls is to be seen. */
void reentry_open(struct call *call);
/*
 * From now on, calls from the loaded files with these prefixes pass unseen on any thread: they
 * carry out what another back end has counted. NULL ends the list.
 */
void reentry_ignore_callers(const char *const *prefixes);
