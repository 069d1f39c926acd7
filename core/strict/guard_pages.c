/*
 * A guarded block is a mapping of virtual memory. Unlike an ordinary allocation, it cannot be
 * exported to another process, and each peer device must be given access to it separately.
 */
#include "core/strict/guard_pages.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/host/executable.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/captures.h"
#include "core/model/devices.h"
#include "core/model/paddings.h"
#include "core/queries/padding_lookups.h"

#include <stdatomic.h>

#define NO_GUARDS "so blocks have red zones and no guard pages; guard_pages=1 overrides that"

/* How many rounds of grants to a new peer have begun, and how many have ended. */
static PER_PROCESS atomic_uint rounds_begun, rounds_ended;

static bool has_communicator(void)
{
    modules_refresh();
    SCOPED_LOCK;
    return modules_include_communicator() || modules_include_mpi();
}

static bool executable_exports(const struct backend *backend)
{
    static _Atomic enum { UNREAD, EXPORTS, DOES_NOT } answer;
    if (answer == UNREAD && backend->runtime.ipc_export)
        answer = executable_calls(backend->runtime.ipc_export) ? EXPORTS : DOES_NOT;
    return answer == EXPORTS;
}

static bool may_export_blocks(const struct backend *backend)
{
    if (has_communicator())
        tracking_notice("MPI, UCX or NCCL is loaded, " NO_GUARDS);
    else if (executable_exports(backend))
        tracking_notice("the program can export blocks by IPC, " NO_GUARDS);
    else
        return false;
    return true;
}

bool guard_pages_suit(const struct call *call, const struct allocation *allocation)
{
    if (!FEATURE_IS_ON(guard_pages) || allocation->kind != BLOCK_DEVICE ||
        allocation->place.space != SPACE_DEVICE || captures_are_open())
        return false;
    return options.guard_pages == FEATURE_ON || !may_export_blocks(call->backend);
}

static bool is_peer(int device, int owner)
{
    SCOPED_LOCK;
    return device_has_peer(device, owner);
}

static bool grant_to_owner_and_peers(struct call *call, struct device_span memory)
{
    const struct device_ops *ops = call->backend->device_ops;
    int owner = memory.place.device;
    if (!ops->grant(call, memory, owner))
        return false;
    for (int device = 0; device < MOST_GPUS; device++)
        if (is_peer(device, owner) && !ops->grant(call, memory, device))
            return false;
    return true;
}

uintptr_t guard_pages_map(struct call *call, const struct allocation *allocation, size_t bytes,
                          size_t granule)
{
    ASSERT_UNLOCKED();
    const struct device_ops *ops = call->backend->device_ops;
    struct device_span reserved = {
        .size = bytes + 2 * granule, .place = allocation->place, .context = allocation->context};
    reserved.start = ops->reserve(call, reserved.size);
    if (!reserved.start)
        return 0;
    struct device_span memory = reserved;
    memory.start += granule;
    memory.size = bytes;
    if (ops->map(call, memory)) {
        if (grant_to_owner_and_peers(call, memory))
            return memory.start;
        ops->unmap(call, memory);
    }
    ops->unreserve(call, reserved);
    return 0;
}

void guard_pages_grant_peer(struct call *call, int peer)
{
    ASSERT_UNLOCKED();
    rounds_begun++;
    for (struct padding padding = {0}; has_paddings && padding_next(call->backend, &padding);)
        if (padding.is_guarded && !padding.is_settled && padding.memory.place.device == peer)
            call->backend->device_ops->grant(call, padding.memory, call->device);
    rounds_ended++;
}

unsigned guard_pages_rounds_of_grants(void)
{
    return rounds_ended;
}

void guard_pages_catch_up(struct call *call, struct device_span memory, unsigned rounds)
{
    ASSERT_UNLOCKED();
    if (rounds_begun != rounds)
        grant_to_owner_and_peers(call, memory);
}

bool guard_pages_surround(uintptr_t address)
{
    SCOPED_LOCK;
    const struct padding *padding = padding_at(address);
    return padding && padding->is_guarded && !padding->is_freed;
}

void guard_pages_warn_of_export(uintptr_t address)
{
    static const char text[] =
        "a block with guard pages cannot be exported to another process; run with guard_pages=0";
    static PER_PROCESS atomic_bool has_warned;
    if (guard_pages_surround(address) && !atomic_exchange(&has_warned, true)) {
        log_line("%s", text);
        tracking_notice(text);
    }
}
