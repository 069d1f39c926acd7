/*
 * Since LLVM 19 the runtime counts its users, and ends with the last one. So a dlclose of the only
 * library that offloads takes all mappings and device memory along, as the end of a context does,
 * and the next such library gets a fresh runtime.
 */
#include "backends/openmp/llvm_lifetime.h"

#include "backends/openmp/hooks.h"
#include "backends/openmp/presence.h"
#include "core/base/tracking_state.h"
#include "core/host/modules.h"

#include <stdatomic.h>

static atomic_int users;

static void end_runtime(struct call *call)
{
    SCOPED_PRESENCE_LOCK;
    for (struct presence *mapping; (mapping = presence_first_locked());) {
        host_memory_escaped(presence_host_span(mapping).start, mapping->range.size);
        presence_drop_locked(mapping);
    }
    context_free_quarantined(call);
    context_ending(call, OPENMP_CONTEXT);
    context_destroyed(call, OPENMP_CONTEXT, true);
}

void llvm_lifetime_add_user(void)
{
    users++;
}

void llvm_lifetime_remove_user(void)
{
    /* At exit there is nothing to do: the last look at device memory has been taken by then. */
    if (--users > 0 || !modules_are_unloading() || !tracking.used)
        return;
    bool counts_users = hook_next(hook_named("__tgt_rtl_deinit"));
    struct call call = {0};
    if (counts_users && reentry_enter(&call, &openmp_backend, "dlclose", HOOK_OUTLASTS, NULL))
        end_runtime(&call);
    reentry_leave(&call);
}

HOOK(openmp_backend, void, 0, HOOK_PASSIVE, __tgt_rtl_init)
{
    llvm_lifetime_add_user();
    FORWARD_VOID();
}

HOOK(openmp_backend, void, 0, HOOK_PASSIVE, __tgt_rtl_deinit)
{
    llvm_lifetime_remove_user();
    FORWARD_VOID();
}
