/* Decides which calls are the program's own. */
#include "shim/process/reentry.h"

#include "core/base/cancellation.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "core/host/address_space.h"
#include "core/host/modules.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "shim/delivery/interim.h"
#include "shim/delivery/reporter.h"
#include "shim/delivery/snapshots.h"
#include "shim/process/ending.h"
#include "shim/process/identity.h"
#include "shim/process/open_calls.h"

#include <errno.h>
#include <stdatomic.h>

static PER_THREAD bool inside, has_forked;
static struct span ignored[16];
static atomic_size_t ignored_count;

static bool is_ignored(uintptr_t caller)
{
    for (size_t i = 0; i < ignored_count; i++)
        if (span_contains(ignored[i], caller))
            return true;
    return false;
}

void reentry_ignore_callers(const char *const *prefixes)
{
    modules_refresh();
    SCOPED_LOCK;
    LOADED_MODULES_FOR_EACH(module) {
        if (module_is_among(module, prefixes) && !is_ignored(module->extent.start) &&
            ignored_count < LENGTH(ignored)) {
            ignored[ignored_count] = module->extent;
            ignored_count++;
        }
    }
}

/* Only spacesan can translate the addresses that strict mode has handed out. */
static bool has_given_up(unsigned flags)
{
    return tracking.stopped && !(flags & HOOK_OUTLASTS && calls_need_translation());
}

HOT bool reentry_enter(struct call *call, const struct backend *backend, const char *api,
                       unsigned flags, const void *caller)
{
    *call = (struct call){.api = api, .device = NO_DEVICE, .per_thread = flags & HOOK_PER_THREAD};
    bool is_hidden = inside || is_ignored((uintptr_t)caller);
    if ((is_hidden || tracking.stopped) && backend->before_closing_download)
        call_passes_unseen();
    if (is_hidden && flags & HOOK_OVERHEARD)
        flags |= HOOK_PASSIVE;
    if (!(flags & HOOK_PASSIVE) && (is_hidden || has_given_up(flags)))
        return false;
    call->backend = backend;
    call->program_errno = errno;
    if (!(flags & HOOK_PASSIVE)) {
        inside = call->hides_inner = call->counted = true;
        open_calls_push(call);
    }
    return true;
}

void reentry_forget_parent_after_call(void)
{
    has_forked = true;
}

void reentry_open(struct call *call)
{
    if (call->hides_inner)
        inside = call->hides_inner = false;
}

COLD static void note_first_use(void)
{
    WITHOUT_CANCELLATION;
    reporter_announce();
    interim_void_earlier_reports();
    snapshots_start();
}

/* After a call that gives the process something to report. */
static void note_use(void)
{
    static PER_PROCESS atomic_bool is_noted;
    if (!is_noted && !atomic_exchange(&is_noted, true))
        note_first_use();
}

HOT void reentry_leave(struct call *call)
{
    if (call->fault)
        call_met_device_fault(call);
    if (call->counted && tracking.used && !has_forked)
        note_use();
    if (call->backend && tracking.must_halt)
        process_halt_if_due();
    reentry_open(call);
    if (call->counted)
        open_calls_pop();
    if (has_forked && !open_calls_outermost()) {
        has_forked = false;
        process_forget_parent();
    }
    if (call->backend)
        errno = call->program_errno;
}
