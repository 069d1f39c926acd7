/* Decides what each block gets, within a budget, and takes its free over. */
#include "core/strict/policy.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/checks/access/red_zones.h"
#include "core/events/streams.h"
#include "core/host/address_space.h"
#include "core/host/executable.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/captures.h"
#include "core/model/devices.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/strict/quarantine.h"

#include <stdatomic.h>

enum {
    ALIGNMENT = 512, /* what runtimes give, and what textures need */
    ZONE = 512,
    PAGE_ZONE = 4096, /* in front of host memory, which programs expect to begin at a page */
    SHARE_OF_FREE_MEMORY = 16,
};

PER_PROCESS struct strict_blocks strict_blocks;
static PER_PROCESS atomic_bool has_shared_pool, has_given_way;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

bool strict_changes_blocks(void)
{
    return FEATURE_IS_ON(guard_pages) || FEATURE_IS_ON(red_zones) || FEATURE_IS_ON(quarantine) ||
           FEATURE_IS_ON(poison);
}

static bool applies(const struct call *call)
{
    return call->backend->device_ops && !call->captured && !device_faulted && !tracking.stopped &&
           strict_changes_blocks();
}

size_t strict_budget(struct call *call)
{
    size_t wanted = (size_t)options.budget << 20;
    size_t share = device_traits(call, call->device).free_bytes / SHARE_OF_FREE_MEMORY;
    return has_given_way ? 0 : share && share < wanted ? share : wanted;
}

static bool can_afford(size_t cost, size_t limit)
{
    core_lock();
    bool can = strict_cost + cost <= limit;
    core_unlock();
    return can;
}

static bool may_export_blocks(const struct backend *backend)
{
#define NO_GUARDS "so blocks have red zones and no guard pages; guard_pages=1 overrides that"
    static _Atomic enum { UNREAD, EXPORTS, DOES_NOT } executable;
    if (executable == UNREAD && backend->runtime.ipc_export)
        executable = executable_calls(backend->runtime.ipc_export) ? EXPORTS : DOES_NOT;
    modules_refresh();
    core_lock();
    bool communicates = modules_include_communicator();
    core_unlock();
    if (communicates)
        tracking_notice(COMMUNICATORS_IN_WORDS " is loaded, " NO_GUARDS);
    else if (executable == EXPORTS)
        tracking_notice("the program can export blocks by IPC, " NO_GUARDS);
    return communicates || executable == EXPORTS;
}

static bool wants_guard(struct call *call, const struct allocation *allocation)
{
    if (!FEATURE_IS_ON(guard_pages) || allocation->kind != BLOCK_DEVICE ||
        allocation->place.space != SPACE_DEVICE || captures_are_open() ||
        (call->backend->queries.has_open_capture && call->backend->queries.has_open_capture()))
        return false;
    return options.guard_pages == FEATURE_ON || !may_export_blocks(call->backend);
}

static bool grant_all(struct call *call, struct device_span memory)
{
    bool granted = call->backend->device_ops->grant(call, memory, memory.place.device);
    for (int device = 0; device < MOST_GPUS && granted; device++) {
        core_lock();
        bool is_peer = device_has_peer(device, memory.place.device);
        core_unlock();
        granted = !is_peer || call->backend->device_ops->grant(call, memory, device);
    }
    return granted;
}

/* The block lies at the end of its pages, with an unmapped granule on either side. */
static void guard(struct call *call, struct allocation *allocation, size_t granule)
{
    const struct backend *backend = call->backend;
    size_t size = allocation->size, mapped = round_up(size, granule);
    struct device_span all = {backend->device_ops->reserve(call, mapped + 2 * granule),
                              mapped + 2 * granule, allocation->place, allocation->context};
    struct device_span memory = {all.start + granule, mapped, all.place, all.context};
    if (!all.start)
        return;
    bool is_mapped = backend->device_ops->map(call, memory);
    if (is_mapped && grant_all(call, memory)) {
        allocation->address = memory.start;
        allocation->total = mapped;
        allocation->front = mapped - (options.exact_end ? size : round_up(size, ALIGNMENT));
        allocation->guard = granule;
        return;
    }
    if (is_mapped)
        backend->device_ops->unmap(call, memory);
    backend->device_ops->unreserve(call, all);
}

static size_t front_zone(const struct call *call, const struct allocation *allocation)
{
    if (allocation->place.space != SPACE_DEVICE)
        return allocation->size < PAGE_ZONE ? ZONE : PAGE_ZONE;
    bool can_be_exported = allocation->kind == BLOCK_POOLED
                               ? has_shared_pool
                               : call->backend->runtime.ipc_export != NULL;
    return can_be_exported ? 0 : ZONE;
}

/* A padded block can be freed only through its record, so that is set aside first. */
static PER_THREAD struct padding *next_padding;

static bool has_record(void)
{
    core_lock();
    if (!next_padding)
        next_padding = arena_allocate(sizeof *next_padding);
    core_unlock();
    return next_padding;
}

size_t strict_plan(struct call *call, struct allocation *allocation)
{
    size_t size = allocation->size;
    if (!applies(call) || !size || size > SIZE_MAX / 2 || allocation->is_shared || !has_record())
        return size;
    size_t budget = strict_budget(call), granule = device_traits(call, call->device).granule;
    if (granule && wants_guard(call, allocation) &&
        can_afford(round_up(size, granule) - size, budget / 2))
        guard(call, allocation, granule);
    if (allocation->guard)
        return 0;
    size_t front = FEATURE_IS_ON(red_zones) ? front_zone(call, allocation) : 0;
    size_t total =
        front + (FEATURE_IS_ON(red_zones) ? round_up(size, ALIGNMENT) + ZONE : round_up(size, 2));
    if (!can_afford(total - size, budget / 4 * 3))
        return size;
    allocation->front = front;
    return allocation->total = total;
}

size_t strict_spare_rows(const struct call *call)
{
    return applies(call) && FEATURE_IS_ON(red_zones) && !has_given_way && has_record();
}

bool strict_gives_way(struct call *call, struct allocation *allocation, enum outcome outcome)
{
    if (outcome != OUTCOME_NO_MEMORY || !applies(call))
        return false;
    quarantine_settle(call, wait_now(call, WAIT_FOR_DEVICE));
    quarantine_trim(call, 0, true);
    allocation->total = allocation->front = 0;
    /* A request that could never have fitted says nothing of how full the memory is. */
    if (allocation->size <= device_traits(call, call->device).free_bytes) {
        has_given_way = true;
        tracking_notice(
            "memory ran short, so strict mode gave back what it held and padded no further blocks");
    }
    return true;
}

static bool poison_fresh(struct call *call, const struct padding *padding)
{
    const struct backend *backend = padding->backend;
    struct span user = padding->user, zones = padding->zones;
    struct device_span front = padding_slice(padding, zones.start, user.start + user.start % 2);
    struct device_span rear =
        padding_slice(padding, user.end - user.end % 2, zones.end + zones.end % 2);
    /* Poison would move all of a managed block to the GPU, and pinned memory is the host's to fill.
     */
    if (FEATURE_IS_ON(poison) && padding->memory.place.space == SPACE_DEVICE)
        return backend->device_ops->poison(
            call, padding_slice(padding, zones.start - zones.start % 2, rear.start + rear.size),
            padding->is_pooled);
    if (padding->memory.place.space != SPACE_DEVICE) /* where programs rely on fresh zeros */
        rear = padding_slice(padding, user.end, rear.start + rear.size);
    return (zones.start == user.start ||
            backend->device_ops->poison(call, front, padding->is_pooled)) &&
           (zones.end == user.end || backend->device_ops->poison(call, rear, padding->is_pooled));
}

void strict_apply_padding(struct call *call, struct allocation *allocation)
{
    bool counts = allocation->kind == BLOCK_DEVICE || allocation->kind == BLOCK_POOLED ||
                  allocation->kind == BLOCK_PINNED || allocation->kind == BLOCK_VARIABLE;
    if (!allocation->total) {
        core_lock();
        strict_blocks.plain += counts && options.mode == MODE_STRICT;
        core_unlock();
        return;
    }
    uintptr_t base = allocation->address, start = base + allocation->front,
              end = start + allocation->size;
    size_t front = allocation->front < PAGE_ZONE ? allocation->front : PAGE_ZONE;
    struct padding made = {
        .range = {base - allocation->guard, allocation->total + 2 * allocation->guard},
        .user = {start, end},
        .zones = {(start - front) / 2 * 2, base + allocation->total},
        .memory = {base, allocation->total, allocation->place,
                   allocation->context ? allocation->context : allocation->made_in},
        .backend = call->backend,
        .context = call->context,
        .cost = allocation->total - allocation->size,
        .is_guarded = allocation->guard,
        .is_pooled = allocation->kind == BLOCK_POOLED};
    if (!FEATURE_IS_ON(red_zones))
        made.zones = made.user;
    made.is_spoiled = !poison_fresh(call, &made);
    allocation->address = start;

    core_lock();
    *next_padding = made;
    ranges_insert(&paddings, &next_padding->range);
    next_padding = NULL;
    strict_cost += made.cost;
    has_paddings = true;
    strict_blocks.guarded += made.is_guarded;
    strict_blocks.zoned += !made.is_guarded;
    core_unlock();
}

void strict_release(struct call *call, struct release *release, bool is_valid)
{
    if (!has_paddings)
        return;
    size_t budget = strict_budget(call);
    core_lock();
    struct padding *padding = padding_at(release->address);
    /* Once spacesan has given up, a block may lack its record. */
    is_valid |= tracking.stopped && padding && padding->user.start == release->address;
    release->is_taken_over = padding;
    release->is_refused = padding && (!is_valid || padding->is_freed);
    if (!padding || release->is_refused) {
        core_unlock();
        return;
    }
    /* These frees must not wait, so with no room the runtime gets the block unchecked. But it
       could hand the memory out again while our poison is still on its way. */
    bool may_let_go = call->stream || (release->skips_wait && order_may_be_finished(release->born));
    if (may_let_go && !padding->is_guarded && !quarantine_has_room(padding->memory.size, budget)) {
        release->is_taken_over = false;
        release->for_runtime = padding->memory.start;
        ranges_remove(&paddings, &padding->range);
        strict_cost -= padding->cost;
        arena_free(padding, sizeof *padding);
        core_unlock();
        return;
    }
    padding->is_freed = true;
    padding->freed_at = call->stream          ? call->moment
                        : release->skips_wait ? release->born
                                              : UINT64_MAX;
    padding->is_freed_in_stream = call->stream;
    core_unlock();
    if (!call->stream && !release->skips_wait)
        release->device_is_idle = wait_now(call, WAIT_FOR_DEVICE); /* as the real free would */
    else if (call->stream && FEATURE_IS_ON(poison) && FEATURE_IS_ON(quarantine) &&
             !padding->is_guarded)
        padding->is_spoiled |= !red_zones_poison_freed(call, padding, true);
}

void strict_released(struct call *call, const struct release *release)
{
    if (!release->is_taken_over || release->is_refused)
        return;
    core_lock();
    struct padding *padding = padding_at(release->address);
    core_unlock();
    if (padding)
        quarantine_admit(padding);
    if (release->skips_wait) /* the program's next wait will look at the block */
        return;
    quarantine_settle(call, release->device_is_idle);
    quarantine_trim(call, strict_budget(call), release->device_is_idle);
}

void strict_context_ended(struct call *call, uintptr_t context)
{
    if (has_paddings && context)
        quarantine_drop_context(call, context);
}

void strict_grant_peer(struct call *call, int peer)
{
    for (struct padding padding = {0}; has_paddings && padding_next(call->backend, &padding);)
        if (padding.is_guarded && !padding.is_settled && padding.memory.place.device == peer)
            call->backend->device_ops->grant(call, padding.memory, call->device);
}

bool strict_guards(uintptr_t address)
{
    core_lock();
    const struct padding *padding = padding_at(address);
    bool is_guarded = padding && padding->is_guarded && !padding->is_freed;
    core_unlock();
    return is_guarded;
}

void strict_warn_of_export(uintptr_t address)
{
    static const char text[] =
        "a block with guard pages cannot be exported to another process; run with guard_pages=0";
    static PER_PROCESS atomic_bool warned;
    if (strict_guards(address) && !atomic_exchange(&warned, true)) {
        log_line("%s", text);
        tracking_notice(text);
    }
}

void strict_note_shared_pool(void)
{
    has_shared_pool = true;
}
