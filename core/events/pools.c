/* What a program's own pools hand out and take back. */
#include "core/events/pools.h"

#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/checks/access/bad_frees.h"
#include "core/checks/access/red_zones.h"
#include "core/events/events.h"
#include "core/events/streams.h"
#include "core/findings/findings.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/paddings.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/stacks/stacks.h"

enum { LONGEST_ZONE = 512 };

void pool_declare(struct pool declared)
{
    SCOPED_LOCK;
    const struct pool *pool = pool_add(declared);
    struct block *block = blocks_live_at(declared.range.start);
    if (pool && block && !block->label)
        block->label = pool->name;
}

void pool_end(struct call *call, uintptr_t address)
{
    stack_of(call);
    core_lock();
    struct pool *pool = pool_at(address);
    struct block *part = pool ? suballocation_live_from(pool->range.start) : NULL;
    for (; part && part->range.start < range_end(&pool->range); part = blocks_after(part)) {
        struct finding finding = finding_of_leftover(part, REASON_LEAK_POOL);
        if (!part->blamed)
            findings_add(&finding);
    }
    if (pool)
        pool_forget(pool);
    core_unlock();
}

/* The red zone behind a part, with the call made one of its block's back end. Empty if none. */
static struct device_span zone_of(struct call *call, uintptr_t start, size_t size)
{
    const struct pool *pool = pool_at(start);
    const struct block *block = blocks_live_at(start);
    uintptr_t first = start + size + (start + size) % 2;
    if (!pool || !block || !FEATURE_IS_ON(red_zones) || !block->site->backend->device_ops ||
        pool->red_zone < 4 || start + size + pool->red_zone > range_end(&pool->range))
        return (struct device_span){0};
    call->backend = block->site->backend;
    call->device = block_place(block).device;
    size_t length =
        pool->red_zone < LONGEST_ZONE ? pool->red_zone - (first - start - size) : LONGEST_ZONE - 2;
    return (struct device_span){first, length / 2 * 2, block_place(block),
                                block->ownership.context};
}

void suballocation_made(struct call *call, enum allocation_kind kind, struct range range,
                        const char *label)
{
    if (!range.start || !range.size)
        return;
    stack_of(call);
    core_lock();
    const struct block *block = blocks_live_at(range.start);
    const struct pool *pool = pool_at(range.start);
    struct site *site =
        sites_obtain(call, kind, block ? block_place(block) : place_of(SPACE_HOST, NO_DEVICE));
    struct block *part = site ? blocks_add(site, range.start, range.size) : NULL;
    if (part)
        part->label = label ? intern_label(label) : pool ? pool->name : NULL;
    struct device_span zone = zone_of(call, range.start, range.size);
    core_unlock();
    tracking.used |= kind != SUBALLOCATION_OF_FRAMEWORK;
    /* Work on an earlier part may still be using these bytes. */
    bool has_zone = zone.size && wait_now(call, WAIT_FOR_DEVICE) &&
                    call->backend->device_ops->poison(call, zone, false);
    core_lock();
    if ((part = suballocation_live_at(range.start)))
        part->has_zone = has_zone;
    core_unlock();
}

static void check_zone(struct call *call, uintptr_t address)
{
    core_lock();
    const struct block *part = suballocation_live_at(address);
    struct device_span zone = part && part->has_zone
                                  ? zone_of(call, part->range.start, part->range.size)
                                  : (struct device_span){0};
    core_unlock();
    char bytes[LONGEST_ZONE];
    if (!zone.size || !wait_now(call, WAIT_FOR_DEVICE) ||
        !call->backend->device_ops->read(call, zone, bytes))
        return;
    size_t whole = poison_length(bytes, zone.size, zone.start);
    if (whole < zone.size)
        red_zones_report_suballocation(call, address, zone.start + whole);
}

bool suballocation_freed(struct call *call, uintptr_t address)
{
    stack_of(call);
    check_zone(call, address);
    core_lock();
    struct block *part = suballocation_live_at(address);
    bool is_valid = part && bad_frees_check_live(call, &(struct release){address, ~0U}, part);
    if (!part) {
        const struct block *freed = innermost_live_or_freed_at(address);
        bad_frees_report_not_live(call, address, freed && freed->freed ? freed : NULL);
    }
    if (is_valid) {
        part->freed_stack = call->stack;
        part->freed_api = call->api;
        blocks_retire(part);
    }
    core_unlock();
    return is_valid;
}

/* A pool may give its block back before its parts, which have then ended with the block. */
bool pool_suballocation_freed(struct call *call, uintptr_t address)
{
    core_lock();
    bool has_ended = blocks_freed_at(address) && !suballocation_live_at(address) &&
                     !suballocation_stale_at(address);
    core_unlock();
    return has_ended || suballocation_freed(call, address);
}
