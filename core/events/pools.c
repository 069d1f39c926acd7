/* What a program's own pools hand out and take back. */
#include "core/model/pools.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/bad_frees.h"
#include "core/checks/access/pool_zones.h"
#include "core/checks/leaks/leftovers.h"
#include "core/events/events.h"
#include "core/events/streams.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/queries/host_bytes.h"
#include "core/stacks/stacks.h"

void pool_declare(struct pool pool)
{
    SCOPED_LOCK;
    const struct pool *added = pool_add(pool);
    struct block *block = blocks_live_at(pool.range.start);
    if (added && block && !block->label)
        block->label = added->name;
}

void pool_end(struct call *call, uintptr_t address)
{
    stack_of(call);
    SCOPED_LOCK;
    struct pool *pool = pool_at(address);
    if (!pool)
        return;
    leftovers_report_pool(pool);
    pool_forget(pool);
}

static void add(const struct call *call, enum allocation_kind kind, struct range range,
                const char *label)
{
    SCOPED_LOCK;
    const struct block *block = blocks_live_at(range.start);
    const struct pool *pool = pool_at(range.start);
    struct place place = block ? block_place(block) : place_of(SPACE_HOST, NO_DEVICE);
    struct site *site = sites_obtain(call, kind, place);
    struct block *suballocation = site ? blocks_add(site, range.start, range.size) : NULL;
    if (suballocation && label)
        suballocation->label = intern_label(label);
    else if (suballocation && pool)
        suballocation->label = pool->name;
}

void suballocation_made(struct call *call, enum allocation_kind kind, struct range range,
                        const char *label)
{
    if (!range.start || !range.size)
        return;
    stack_of(call);
    add(call, kind, range, label);
    if (kind != SUBALLOCATION_OF_FRAMEWORK)
        tracking_note_use();
    /* Work on an earlier suballocation may still be using the bytes of the red zone. */
    struct device_span zone = pool_zones_find(call, range.start, false);
    if (zone.size && wait_now(call, WAIT_FOR_DEVICE))
        pool_zones_poison(call, range.start, zone);
}

static bool retire(const struct call *call, uintptr_t address)
{
    SCOPED_LOCK;
    struct block *suballocation = suballocation_live_at(address);
    if (!suballocation) {
        const struct block *block = innermost_live_or_freed_at(address);
        bad_frees_report_not_live(call, address, block && block->freed ? block : NULL);
        return false;
    }
    struct release release = {.address = address, .accepts = ACCEPTS(block_kind(suballocation))};
    if (!bad_frees_check_live(call, &release, suballocation))
        return false;
    suballocation->freed_stack = call->stack;
    suballocation->freed_api = call->api;
    blocks_retire(suballocation);
    return true;
}

bool suballocation_freed(struct call *call, uintptr_t address)
{
    stack_of(call);
    struct device_span zone = pool_zones_find(call, address, true);
    if (zone.size && wait_now(call, WAIT_FOR_DEVICE))
        pool_zones_check(call, address, zone);
    return retire(call, address);
}

static bool has_ended_with_block(uintptr_t address)
{
    SCOPED_LOCK;
    return blocks_freed_at(address) && !suballocation_live_at(address) &&
           !suballocation_stale_at(address);
}

bool pool_suballocation_freed(struct call *call, uintptr_t address)
{
    return has_ended_with_block(address) || suballocation_freed(call, address);
}
