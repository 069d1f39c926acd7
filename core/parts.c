/* Keeps pools and their parts, and checks their frees and red zones. */
#include "core/parts.h"

#include "core/activity.h"
#include "core/engine.h"
#include "core/frees.h"
#include "core/given.h"
#include "core/names.h"
#include "core/options.h"
#include "core/padding.h"
#include "core/streams.h"

enum { LONGEST_ZONE = 512 };

static PER_PROCESS struct ranges pools;

static struct pool *pool_at(uintptr_t address)
{
    return (struct pool *)ranges_containing(&pools, address);
}

struct block *record_at(uintptr_t address)
{
    struct block *part = parts_live_at(address);
    return part ? part : given_block_at(address);
}

const struct block *parts_stale_at(uintptr_t address)
{
    const struct block *part = (const struct block *)ranges_containing(&parts.freed, address);
    return part && block_make(part) == PART_OF_POOL && pool_at(address) ? part : NULL;
}

struct block *record_live_or_freed_at(uintptr_t address)
{
    struct block *record = (struct block *)parts_stale_at(address);
    if (!record && !(record = record_at(address)) && !(record = blocks_freed_at(address)))
        record = (struct block *)ranges_containing(&parts.freed, address);
    return record;
}

bool parts_is_whole_pool(uintptr_t start, size_t size)
{
    const struct pool *pool = pool_at(start);
    return pool && start == pool->range.start && size >= pool->range.size;
}

const struct block *parts_overrun_by(uintptr_t start, size_t size)
{
    const struct block *part = parts_live_at(start);
    return part && size > range_end(&part->range) - start && !parts_is_whole_pool(start, size)
               ? part
               : NULL;
}

static void drop_parts(const struct range *range)
{
    for (struct range *part; (part = ranges_overlapping(&parts.live, range->start, range->size));)
        blocks_forget((struct block *)part);
    for (struct range *part; (part = ranges_overlapping(&parts.freed, range->start, range->size));)
        blocks_forget((struct block *)part);
}

static void drop_pool(struct pool *pool)
{
    drop_parts(&pool->range);
    ranges_remove(&pools, &pool->range);
    arena_free(pool, sizeof *pool);
}

/* A pool that spans several mappings goes on, and registered memory stays the program's. */
void parts_end_with(const struct block *block)
{
    const struct range *range = &block->range;
    if (make_is_part(block_make(block)) || block_make(block) == BLOCK_REGISTERED ||
        !ranges_overlapping(&pools, range->start, range->size))
        return;
    drop_parts(range);
    for (struct range *pool;
         (pool = ranges_ceiling(&pools, range->start)) && range_end(pool) <= range_end(range);)
        drop_pool((struct pool *)pool);
}

void pool_declare(struct pool declared)
{
    engine_lock();
    for (struct range *old;
         (old = ranges_overlapping(&pools, declared.range.start, declared.range.size));)
        drop_pool((struct pool *)old);
    struct pool *pool = declared.range.size ? arena_allocate(sizeof *pool) : NULL;
    struct block *block = blocks_live_at(declared.range.start);
    if (pool) {
        *pool = declared;
        pool->name = names_intern_label(declared.name);
        ranges_insert(&pools, &pool->range);
    }
    if (pool && block && !block->label)
        block->label = pool->name;
    engine_unlock();
}

void pool_end(struct call *call, uintptr_t address)
{
    stack_of(call);
    engine_lock();
    struct pool *pool = pool_at(address);
    struct block *part =
        pool ? (struct block *)ranges_ceiling(&parts.live, pool->range.start) : NULL;
    for (; part && part->range.start < range_end(&pool->range); part = blocks_after(part)) {
        struct finding finding = finding_of_leftover(part, "pool");
        if (!part->blamed)
            findings_add(&finding);
    }
    if (pool)
        drop_pool(pool);
    engine_unlock();
}

/* The red zone behind a part, with the call made one of its block's back end. Empty if none. */
static struct stretch zone_of(struct call *call, uintptr_t start, size_t size)
{
    const struct pool *pool = pool_at(start);
    const struct block *block = blocks_live_at(start);
    uintptr_t first = start + size + (start + size) % 2;
    if (!pool || !block || !PART_IS_ON(red_zones) || !block->site->backend->poison ||
        pool->red_zone < 4 || start + size + pool->red_zone > range_end(&pool->range))
        return (struct stretch){0};
    call->backend = block->site->backend;
    call->device = block_place(block).device;
    size_t length =
        pool->red_zone < LONGEST_ZONE ? pool->red_zone - (first - start - size) : LONGEST_ZONE - 2;
    return (struct stretch){first, length / 2 * 2, block_place(block), block->ownership.context};
}

void part_allocated(struct call *call, enum make make, struct range range, const char *label)
{
    if (!range.start || !range.size)
        return;
    stack_of(call);
    engine_lock();
    const struct block *block = blocks_live_at(range.start);
    const struct pool *pool = pool_at(range.start);
    struct site *site =
        sites_obtain(call, make, block ? block_place(block) : place_of(SPACE_HOST, NO_DEVICE));
    struct block *part = site ? blocks_add(site, range.start, range.size) : NULL;
    if (part)
        part->label = label ? names_intern_label(label) : pool ? pool->name : NULL;
    struct stretch zone = zone_of(call, range.start, range.size);
    engine_unlock();
    engine.used |= make != PART_OF_FRAMEWORK;
    /* Work on an earlier part may still be using these bytes. */
    bool has_zone =
        zone.size && wait_now(call, WAIT_FOR_DEVICE) && call->backend->poison(call, zone, false);
    engine_lock();
    if ((part = parts_live_at(range.start)))
        part->has_zone = has_zone;
    engine_unlock();
}

static void check_zone(struct call *call, uintptr_t address)
{
    engine_lock();
    const struct block *part = parts_live_at(address);
    struct stretch zone = part && part->has_zone
                              ? zone_of(call, part->range.start, part->range.size)
                              : (struct stretch){0};
    engine_unlock();
    char bytes[LONGEST_ZONE];
    if (!zone.size || !wait_now(call, WAIT_FOR_DEVICE) || !call->backend->read(call, zone, bytes))
        return;
    size_t whole = poison_length(bytes, zone.size, zone.start);
    engine_lock();
    if (whole < zone.size && (part = parts_live_at(address))) {
        struct finding finding = padding_blame(call, FINDING_OUT_OF_BOUNDS, part, 0);
        finding_add_detail(&finding,
                           DETAIL_NUMBER("behind", zone.start + whole - range_end(&part->range)));
        findings_add(&finding);
    }
    engine_unlock();
}

bool part_freed(struct call *call, uintptr_t address)
{
    stack_of(call);
    check_zone(call, address);
    engine_lock();
    struct block *part = parts_live_at(address);
    bool is_valid = part && release_check_live(call, &(struct release){address, ~0U}, part);
    if (!part) {
        const struct block *freed = record_live_or_freed_at(address);
        release_check_not_live(call, address, freed && freed->freed ? freed : NULL);
    }
    if (is_valid) {
        part->freed_stack = call->stack;
        part->freed_api = call->api;
        blocks_retire(part);
    }
    engine_unlock();
    return is_valid;
}

/* A pool may give its block back before its parts, which have then ended with the block. */
bool pool_part_freed(struct call *call, uintptr_t address)
{
    engine_lock();
    bool has_ended =
        blocks_freed_at(address) && !parts_live_at(address) && !parts_stale_at(address);
    engine_unlock();
    return has_ended || part_freed(call, address);
}
