/* What pools hand out and take back, and host memory that the program has named. */
#include "core/model/pools.h"
#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/bad_frees.h"
#include "core/checks/access/conflicts.h"
#include "core/checks/access/out_of_memory.h"
#include "core/checks/access/pool_zones.h"
#include "core/checks/access/tensor_zones.h"
#include "core/checks/leaks/leftovers.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/events/streams.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/captures.h"
#include "core/model/graph_tensors.h"
#include "core/model/innermost.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/stacks/stacks.h"
#include "core/strict/budget.h"
#include "core/strict/policy.h"
#include "core/strict/pool_quarantine.h"
#include "core/strict/tensor_poison.h"

void pool_declare(struct pool pool)
{
    if (pool.holds_tensors && !options.tensors)
        return;
    if (pool.holds_tensors && !pool.name)
        pool.name = "pool";
    SCOPED_LOCK;
    const struct pool *added = pool_add(pool);
    struct block *under = allocation_at(pool.range.start);
    if (added && under && !under->label)
        under->label = added->name;
}

void pool_end(struct call *call, uintptr_t address)
{
    stack_of(call);
    SCOPED_LOCK;
    struct pool_place place = pool_at(address);
    if (!place.pool)
        return;
    if (!place.pool->holds_tensors)
        leftovers_report_pool(place.pool);
    pool_forget(place);
}

static struct pool_place place_for(const struct suballocation *made)
{
    struct pool_place place = {(struct pool *)made->pool};
    if (!made->pool)
        place = pool_at(made->address);
    if (made->pool || !place.pool)
        place.parent =
            suballocation_enclosing(&(struct range){made->address, made->size}, made->pool);
    return place;
}

/* Returns NULL if the suballocation is left out. */
static struct block *add(const struct call *call, enum allocation_kind kind,
                         const struct suballocation *made, struct pool_place place)
{
    const struct block *block = cached_block_at(made->address);
    const struct pool *pool = place.pool;
    bool is_tensor = kind == SUBALLOCATION_TENSOR;
    /* Nothing would tell when memory that is no block's has gone, and its tensors with it. */
    if (is_tensor && !block)
        return NULL;
    struct place where = block ? block_place(block) : place_of(SPACE_HOST, NO_DEVICE);
    size_t padded = made->size + made->padding;
    struct block draft = {.range = {.start = made->address, .size = made->size},
                          .site = sites_obtain_in_pool(call, kind, where, pool ? pool->name : NULL),
                          .rounded = made->rounded > padded ? made->rounded : padded,
                          .pool = pool,
                          .parent = place.parent,
                          .label = made->label          ? intern_label(made->label)
                                   : pool && !is_tensor ? pool->name
                                                        : NULL,
                          .stream = made->stream,
                          .padding = made->padding < UINT16_MAX ? made->padding : UINT16_MAX,
                          .is_private = made->is_private,
                          .is_of_capture = is_tensor && captures_are_open()};
    if (!draft.site)
        return NULL;
    if (is_tensor)
        pool_claim_memory_of(&draft);
    else if (block)
        site_supplies_pool(block->site, draft.site);
    return suballocations_add(&draft, conflicts_note_reuse, &draft);
}

/* Says whether the program's own pool has made it. */
static bool add_to_pool(const struct call *call, const struct suballocation *made)
{
    SCOPED_LOCK;
    struct pool_place place = place_for(made);
    bool is_tensor = place.pool && place.pool->holds_tensors;
    const struct block *added =
        add(call, is_tensor ? SUBALLOCATION_TENSOR : SUBALLOCATION_OF_POOL, made, place);
    if (added && added->padding)
        budget_charge(added->padding);
    return !is_tensor;
}

HOT void suballocation_made(struct call *call, const struct suballocation *made)
{
    ASSERT_UNLOCKED();
    if (!made->address || !made->size || (made->pool && !options.tensors))
        return;
    stack_of(call);
    if (!add_to_pool(call, made)) {
        if (strict_changes_blocks())
            tensor_poison_fresh(call, made->address);
        return;
    }
    tracking_note_use();
    /* Work on an earlier suballocation may still be using the bytes of the red zone. */
    struct device_span zone = pool_zones_find(call, made->address, false);
    if (zone.size && wait_now(call, WAIT_FOR_DEVICE))
        pool_zones_poison(call, made->address, zone);
}

static void retire(const struct call *call, struct block *suballocation)
{
    suballocation->freed_stack = call->stack;
    suballocation->freed_api = call->api;
    if (suballocation->padding)
        budget_refund(suballocation->padding);
    if (suballocation->is_in_graph)
        graph_tensors_note_free(suballocation);
    if (block_has(suballocation, TRAIT_FOLLOWED))
        unused_check_end(suballocation);
    /* A graph goes on using what was made for it, so a later use of the address proves nothing. */
    if (suballocation->is_private || suballocation->is_of_capture)
        suballocations_forget(suballocation);
    else
        suballocations_retire(suballocation);
}

/*
 * The innermost live suballocation that begins at the address. The first one in a pool on a pool
 * has its parent's address, so the pool decides between them, where it is known.
 */
static struct block *live_starting_at(uintptr_t address, const struct pool *pool)
{
    struct block *each = suballocation_live_at(address);
    while (each && (each->range.start != address || (pool && each->pool != pool)))
        each = each->parent;
    return each;
}

/* Says whether the free was valid. */
static bool free_checked(const struct call *call, uintptr_t address)
{
    struct block *live = suballocation_live_at(address);
    const struct block *innermost = innermost_live_or_freed_at(address);
    const struct block *freed = innermost && innermost->freed ? innermost : NULL;
    if (live && block_has(live, TRAIT_CACHED)) /* which only its framework frees */
        live = NULL;
    if (!live || (freed && live->range.start != address)) {
        bad_frees_report_not_live(call, address, freed);
        return false;
    }
    struct release release = {.address = address, .accepts = ACCEPTS(block_kind(live))};
    if (!bad_frees_check_live(call, &release, live))
        return false;
    retire(call, live);
    return true;
}

static bool free_in_pool(const struct call *call, const struct pool *pool, uintptr_t address)
{
    SCOPED_LOCK;
    struct block *live = live_starting_at(address, pool);
    const struct pool *declared = pool ? NULL : pool_at(address).pool;
    /* A framework's own pool may lie under the declared one, and is not meant. */
    if (live && (pool || (live->pool && live->pool->range.size))) {
        retire(call, live);
        return true;
    }
    if (pool || (declared && declared->holds_tensors))
        return false;
    /* A pool may return its block before it frees what it had handed out. */
    bool has_ended_with_block = blocks_freed_at(address) && !nesting_at(address).part;
    return has_ended_with_block || free_checked(call, address);
}

static void check_zone(struct call *call, uintptr_t address)
{
    struct device_span zone = pool_zones_find(call, address, true);
    if (zone.size && wait_now(call, WAIT_FOR_DEVICE))
        pool_zones_check(call, address, zone);
}

HOT bool suballocation_freed(struct call *call, const struct pool *pool, uintptr_t address)
{
    ASSERT_UNLOCKED();
    if (pool && !options.tensors)
        return false;
    stack_of(call);
    if (pool)
        tensor_zones_before_free(call, address);
    else
        check_zone(call, address);
    return free_in_pool(call, pool, address);
}

void pool_ran_out(struct call *call, const struct shortage *shortage)
{
    out_of_memory_report_pool(call, shortage->place, shortage->size, shortage->pool->name);
}

size_t pool_padding(pool_give_back *give_back)
{
    pool_quarantine_advance(give_back);
    return tensor_poison_padding();
}

bool pool_must_withhold(const struct call *call, struct range block, pool_give_back *give_back)
{
    return FEATURE_IS_ON(quarantine) && pool_quarantine_admit(block, call->stream, give_back);
}

void pool_withholding_ends(pool_give_back *give_back)
{
    pool_quarantine_empty(give_back);
}

void host_memory_made(struct call *call, enum allocation_kind kind, struct range range,
                      const char *label)
{
    if (!range.start || !range.size)
        return;
    stack_of(call);
    if (kind != SUBALLOCATION_OF_FRAMEWORK)
        tracking_note_use();
    SCOPED_LOCK;
    add(call, kind,
        &(struct suballocation){.address = range.start, .size = range.size, .label = label},
        (struct pool_place){.parent = suballocation_enclosing(&range, NULL)});
}

bool host_memory_freed(struct call *call, uintptr_t address)
{
    stack_of(call);
    SCOPED_LOCK;
    return free_checked(call, address);
}
