/* Names the memory calls that have no hook, as a newer runtime has them, once they are made. */
#pragma once

#include <stdbool.h>

/* Whether a runtime's function of this name would make, move or free memory, or launch work. */
bool unknown_call_matters(const char *name);
/*
 * For such a function: one that passes every call on, and marks the report incomplete. A runtime
 * looks all of its functions up when it starts, so a look-up alone proves nothing.
 */
void *unknown_call_wrap(const char *name, void *real);
