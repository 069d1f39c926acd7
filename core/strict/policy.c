/*
 * Decides what padding each block gets. The life of a padded block:
 *
 * 1. Plan. While the budget lasts, a device block gets guard pages: strict mode maps it itself, so
 *    that it ends at an unmapped page and an overrun faults (guard_pages.c). Any other block gets
 *    red zones: the runtime is asked for more bytes than the program wanted.
 *
 *        guarded:   | unmapped | unused, red zone | block, rounded up | unmapped |
 *        otherwise:            | red zone         | block, rounded up | red zone |
 *
 * 2. Poison. The red zones, and the block too if it is device memory, are filled with POISON. A
 *    struct padding relates the address that the program gets to the one that the runtime knows.
 * 3. Use. After launches that were given the block, its red zones are read back (sweeps.c).
 * 4. Free. The runtime does not see the call (releases.c); the padding enters the quarantine
 *    (quarantine.c).
 * 5. Settling. Once the block's work has finished, its red zones are read a last time. A guarded
 *    block is then unmapped, so that a late use faults. Any other is poisoned again.
 * 6. Eviction. When the quarantine is full, the poison is checked and the runtime gets all back.
 *
 * A loop's blocks take a shorter way, which needs no call of the runtime (recycling.c).
 *
 * If memory runs short, strict mode empties the quarantine and pads no further blocks. It never
 * waits for the GPU itself: the events do, and say whether the device is idle.
 */
#include "core/strict/policy.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/rounding.h"
#include "core/base/tracking_state.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/poison.h"
#include "core/interface/spaces.h"
#include "core/model/devices.h"
#include "core/model/paddings.h"
#include "core/model/totals.h"
#include "core/queries/device_traits.h"
#include "core/strict/budget.h"
#include "core/strict/guard_pages.h"
#include "core/strict/pool_quarantine.h"
#include "core/strict/quarantine.h"
#include "core/strict/recycling.h"

#include <stdatomic.h>

enum {
    ALIGNMENT = 512, /* what runtimes give, and what textures need */
    RED_ZONE = 512,
    PAGE_RED_ZONE = 4096, /* in front of host memory, which programs expect to begin at a page */
};

static PER_PROCESS struct strict_counts counts;
static PER_PROCESS atomic_bool has_shared_pool;
/* A padded block can be freed only through its padding, so that is allocated before the block. */
static PER_THREAD struct padding *reserved_padding;

bool strict_changes_blocks(void)
{
    return FEATURE_IS_ON(guard_pages) || FEATURE_IS_ON(red_zones) || FEATURE_IS_ON(quarantine) ||
           FEATURE_IS_ON(poison);
}

bool strict_applies(const struct call *call)
{
    return call->backend->device_ops && !call->captured && !device_faulted && !tracking.stopped &&
           strict_changes_blocks();
}

static bool reserve_padding(void)
{
    SCOPED_LOCK;
    if (!reserved_padding)
        reserved_padding = arena_allocate(sizeof *reserved_padding);
    return reserved_padding;
}

/* Guard pages may take half of the budget. The block lies at the end of its granules. */
static bool plan_guard_pages(struct call *call, struct allocation *allocation, size_t budget)
{
    size_t size = allocation->size, granule = device_traits(call, call->device).granule;
    if (!granule || !guard_pages_suit(call, allocation))
        return false;
    size_t mapped = round_up(size, granule);
    if (!budget_can_afford(mapped - size, budget / 2))
        return false;
    uintptr_t start = guard_pages_map(call, allocation, mapped, granule);
    if (!start)
        return false;
    allocation->address = start;
    allocation->total = mapped;
    allocation->front = mapped - (options.exact_end ? size : round_up(size, ALIGNMENT));
    allocation->guard = granule;
    return true;
}

/* An export hands out the allocation's start, so nothing may lie in front of such a block. */
static size_t front_red_zone(const struct call *call, const struct allocation *allocation)
{
    if (allocation->place.space != SPACE_DEVICE)
        return allocation->size < PAGE_RED_ZONE ? RED_ZONE : PAGE_RED_ZONE;
    bool can_be_exported = allocation->kind == BLOCK_POOLED
                               ? has_shared_pool
                               : call->backend->runtime.ipc_export != NULL;
    return can_be_exported ? 0 : RED_ZONE;
}

/* All padding together may take three quarters of the budget. The quarantine has the rest. */
static void plan_red_zones(const struct call *call, struct allocation *allocation, size_t budget)
{
    size_t size = allocation->size, front = 0, total = round_up(size, POISON_SIZE);
    if (FEATURE_IS_ON(red_zones)) {
        front = front_red_zone(call, allocation);
        total = front + round_up(size, ALIGNMENT) + RED_ZONE;
    }
    if (budget_can_afford(total - size, budget / 4 * 3)) {
        allocation->front = front;
        allocation->total = total;
    }
}

size_t strict_plan(struct call *call, struct allocation *allocation)
{
    ASSERT_UNLOCKED();
    size_t size = allocation->size;
    if (!strict_applies(call) || !size || size > SIZE_MAX / 2 || allocation->is_shared ||
        !reserve_padding())
        return size;
    size_t budget = budget_of(call);
    allocation->rounds_of_grants = guard_pages_rounds_of_grants();
    reserved_padding->loop = recycling_key(call, allocation);
    if (reserved_padding->loop.stream) /* now, since a free in a stream must not wait */
        call->backend->device_ops->prepare_scrubs();
    if (recycling_supply(call, allocation, reserved_padding->loop) ||
        plan_guard_pages(call, allocation, budget))
        return 0;
    plan_red_zones(call, allocation, budget);
    return allocation->total ? allocation->total : size;
}

size_t strict_spare_rows(const struct call *call)
{
    bool has_red_zone = strict_applies(call) && FEATURE_IS_ON(red_zones) &&
                        !budget_is_withdrawn() && reserve_padding();
    return has_red_zone ? 1 : 0;
}

void strict_give_way(struct call *call, struct allocation *allocation, bool device_is_idle)
{
    ASSERT_UNLOCKED();
    pool_quarantine_empty_device(call->device);
    recycling_empty(call, 0);
    quarantine_empty(call, device_is_idle);
    allocation->total = allocation->front = 0;
    /* A request that could never have fitted says nothing of how full the memory is. */
    if (allocation->size <= device_traits(call, call->device).free_bytes)
        budget_withdraw();
}

static struct padding padding_of(const struct call *call, const struct allocation *allocation)
{
    uintptr_t base = allocation->address, start = base + allocation->front;
    size_t front = allocation->front < PAGE_RED_ZONE ? allocation->front : PAGE_RED_ZONE;
    struct span user = {start, start + allocation->size};
    struct span zones = {round_down(start - front, POISON_SIZE), base + allocation->total};
    return (struct padding){
        .range = {base - allocation->guard, allocation->total + 2 * allocation->guard},
        .user = user,
        .zones = FEATURE_IS_ON(red_zones) ? zones : user,
        .memory = {.start = base,
                   .size = allocation->total,
                   .place = allocation->place,
                   .context = allocation->context ? allocation->context : allocation->made_in},
        .backend = call->backend,
        .context = call->context,
        .cost = allocation->total - allocation->size,
        .is_guarded = allocation->guard,
        .is_pooled = allocation->kind == BLOCK_POOLED};
}

static bool poison(struct call *call, const struct padding *padding, uintptr_t start, uintptr_t end)
{
    return padding->backend->device_ops->poison(call, padding_slice(padding, start, end),
                                                padding->is_pooled);
}

/*
 * Only device memory is poisoned throughout. That would move all of a managed block to the GPU, and
 * programs rely on fresh zeros in managed and pinned memory, down to the last odd byte.
 */
static bool poison_fresh(struct call *call, const struct padding *padding)
{
    struct span user = padding->user, zones = padding->zones;
    bool is_on_device = padding->memory.place.space == SPACE_DEVICE;
    uintptr_t end = round_up(zones.end, POISON_SIZE);
    if (FEATURE_IS_ON(poison) && is_on_device)
        return poison(call, padding, round_down(zones.start, POISON_SIZE), end);
    uintptr_t front_end = round_up(user.start, POISON_SIZE);
    uintptr_t rear_start = is_on_device ? round_down(user.end, POISON_SIZE) : user.end;
    return (zones.start == user.start || poison(call, padding, zones.start, front_end)) &&
           (zones.end == user.end || poison(call, padding, rear_start, end));
}

static void list_padding(struct padding padding, const struct allocation *allocation)
{
    SCOPED_LOCK;
    padding.loop = allocation->attempts ? reserved_padding->loop : (struct loop_key){0};
    padding.clean_at = totals_of_writers();
    *reserved_padding = padding;
    quarantine_vacate_locked(padding.range.start, padding.range.size);
    paddings_insert(reserved_padding);
    reserved_padding = NULL;
    if (padding.is_guarded)
        counts.guarded++;
    else
        counts.zoned++;
}

void strict_apply_padding(struct call *call, struct allocation *allocation)
{
    ASSERT_UNLOCKED();
    if (!allocation->total) {
        if (options.mode >= MODE_STRICT && allocation_kind_has(allocation->kind, TRAIT_PADDED)) {
            SCOPED_LOCK;
            quarantine_vacate_locked(allocation->address, allocation->size);
            counts.plain++;
        }
        return;
    }
    struct padding padding = padding_of(call, allocation);
    padding.is_recycled = allocation->is_recycled;
    padding.is_spoiled = !padding.is_recycled && !poison_fresh(call, &padding);
    allocation->address = padding.user.start;
    budget_charge(padding.cost);
    list_padding(padding, allocation);
    if (padding.is_guarded)
        guard_pages_catch_up(call, padding.memory, allocation->rounds_of_grants);
}

void strict_note_shared_pool(void)
{
    has_shared_pool = true;
}

struct strict_counts strict_counts_locked(void)
{
    ASSERT_LOCKED();
    return counts;
}
