/* Decides which calls are the program's own. */
#include "shim/guard.h"

#include "core/engine.h"
#include "shim/process.h"

#include <errno.h>

static PER_THREAD bool inside;

bool guard_enter(struct call *call, const struct backend *backend, const char *api, unsigned flags)
{
    *call = (struct call){.api = api, .per_thread = flags & GUARD_PER_THREAD};
    if (!(flags & GUARD_PASSIVE) && (inside || engine.stopped))
        return false;
    call->backend = backend;
    call->program_errno = errno;
    if (!(flags & GUARD_PASSIVE)) {
        inside = call->guarding = true;
        process_start();
    }
    return true;
}

void guard_leave(struct call *call)
{
    if (call->guarding)
        inside = false;
    if (call->backend)
        errno = call->program_errno;
}
