/* Keeps the indexes of blocks consistent with what runtimes and pools hand out. */
#include "core/model/blocks.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/interface/synthetic_addresses.h"
#include "core/model/activity.h"
#include "core/model/forgotten.h"
#include "core/model/order.h"
#include "core/model/pools.h"
#include "core/model/resources.h"
#include "core/model/usage_history.h"

#include <sys/syscall.h>
#include <unistd.h>

static PER_PROCESS struct index {
    struct ranges live, freed;
    uint64_t version;
    uintptr_t lowest, highest;
    struct block *oldest, *newest; /* the ends of the history */
    uint64_t freed_count, retired_count;
} blocks, suballocations;

/* A block begins with its range. */
static struct block *block_of(struct range *range)
{
    return (struct block *)range;
}

static struct index *index_of(const struct site *site)
{
    return allocation_kind_has(site->key.kind, TRAIT_SUBALLOCATION) ? &suballocations : &blocks;
}

/* Saves a system call for each allocation. A thread that forks gets another id in the child. */
static int thread_id(void)
{
    static PER_THREAD int id, id_is_of_process;
    static PER_PROCESS int process;
    if (!process)
        process = getpid();
    if (id_is_of_process != process) {
        id = (int)syscall(SYS_gettid);
        id_is_of_process = process;
    }
    return id;
}

/*
 * A block that ends takes along the pools in it, and what they handed out. A pool that spans
 * several blocks goes on, and borrowed memory is still there after its release.
 */
static void end_pools_in(const struct block *block)
{
    if (allocation_kind_has(block_kind(block), TRAIT_SUBALLOCATION | TRAIT_BORROWED) ||
        !pool_overlapping(&block->range))
        return;
    suballocations_forget_in(&block->range);
    pools_remove_inside(&block->range);
}

bool block_is_reused(const struct block *block)
{
    const struct trend *trend = &block->site->trend;
    return trend->floors && block->activity &&
           block->activity->launches[0].moment > trend->last_made;
}

static void leave_live(struct block *block)
{
    struct index *index = index_of(block->site);
    ranges_remove(&index->live, &block->range);
    index->version++;
    site_lose(block->site, block->range.size);
    if (block_is_reused(block))
        block->site->trend.bytes_reused += block->range.size;
    end_pools_in(block);
    if (block_kind(block) == BLOCK_MAPPED && block->backing) {
        resource_unmapped(block->backing);
        block->backing = NULL;
    }
}

static void enter_history(struct index *index, struct block *block)
{
    ranges_insert(&index->freed, &block->range);
    index->freed_count++;
    block->older = index->newest;
    *(index->newest ? &index->newest->newer : &index->oldest) = block;
    index->newest = block;
}

static void leave_history(struct block *block)
{
    struct index *index = index_of(block->site);
    ranges_remove(&index->freed, &block->range);
    index->freed_count--;
    *(block->older ? &block->older->newer : &index->oldest) = block->newer;
    *(block->newer ? &block->newer->older : &index->newest) = block->older;
}

void blocks_forget(struct block *block)
{
    ASSERT_LOCKED();
    if (block->freed)
        leave_history(block);
    else
        leave_live(block);
    activity_free(block->activity);
    arena_free(block, sizeof *block);
}

static void forget_oldest(struct index *index)
{
    struct block *oldest = index->oldest;
    tracking_notice("the history of freed blocks filled up, and the oldest were forgotten; "
                    "history=N keeps more");
    /* Host addresses are not noted, since malloc and mmap hand them out again unseen. */
    if (index == &blocks && block_place(oldest).space == SPACE_DEVICE)
        forgotten_add(oldest->range.start, oldest->range.size);
    blocks_forget(oldest);
}

void blocks_retire(struct block *block)
{
    ASSERT_LOCKED();
    struct index *index = index_of(block->site);
    leave_live(block);
    block->freed = true;
    block->died = order_now();
    index->retired_count++;
    enter_history(index, block);
    if (index->freed_count > (uint64_t)options.history)
        forget_oldest(index);
}

static void forget_overlapping(struct index *index, uintptr_t start, size_t size)
{
    for (struct range *old; (old = ranges_overlapping(&index->live, start, size));)
        blocks_forget(block_of(old));
    for (struct range *old; (old = ranges_overlapping(&index->freed, start, size));)
        blocks_forget(block_of(old));
}

struct block *blocks_add(struct site *site, uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    struct index *index = index_of(site);
    /* A live block here is being freed by another thread, or was freed unseen. */
    forget_overlapping(index, start, size);
    if (index == &blocks)
        forgotten_remove(start, size);

    struct block *block = arena_allocate(sizeof *block);
    if (!block)
        return NULL;
    block->range = (struct range){.start = start, .size = size};
    block->site = site;
    block->serial = serial_next();
    block->thread = thread_id();
    block->milliseconds = usage_history_now();
    ranges_insert(&index->live, &block->range);
    index->version++;
    if (!index->lowest || start < index->lowest)
        index->lowest = start;
    if (start + size > index->highest && !address_is_synthetic(start))
        index->highest = start + size;
    site_gain(site, size);
    site->trend.last_made = order_now();
    return block;
}

struct activity *activity_of(struct block *block)
{
    ASSERT_LOCKED();
    if (!block->activity)
        block->activity = activity_new();
    return block->activity;
}

struct block *blocks_live_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of(ranges_containing(&blocks.live, address));
}

struct block *blocks_freed_at(uintptr_t address)
{
    ASSERT_LOCKED();
    struct block *block = block_of(ranges_containing(&blocks.freed, address));
    if (!block)
        forgotten_check(address);
    return block;
}

struct block *blocks_live_from(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of(ranges_ceiling(&blocks.live, address));
}

struct block *blocks_live_up_to(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of(ranges_floor(&blocks.live, address));
}

struct block *blocks_after(const struct block *block)
{
    ASSERT_LOCKED();
    return block ? block_of(ranges_ceiling(&index_of(block->site)->live, block->range.start + 1))
                 : NULL;
}

uint64_t blocks_version(void)
{
    ASSERT_LOCKED();
    return blocks.version;
}

uint64_t blocks_retired_count(void)
{
    ASSERT_LOCKED();
    return blocks.retired_count;
}

uintptr_t blocks_lowest_address(void)
{
    ASSERT_LOCKED();
    return blocks.lowest;
}

uintptr_t blocks_highest_address(void)
{
    ASSERT_LOCKED();
    return blocks.highest;
}

bool blocks_bounds_include(uintptr_t address)
{
    ASSERT_LOCKED();
    return address >= blocks.lowest && address < blocks.highest;
}

bool blocks_may_lie_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return blocks_bounds_include(address) || address_is_synthetic(address);
}

struct block *suballocation_live_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of(ranges_containing(&suballocations.live, address));
}

struct block *suballocation_freed_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of(ranges_containing(&suballocations.freed, address));
}

struct block *suballocation_live_from(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of(ranges_ceiling(&suballocations.live, address));
}

uint64_t suballocations_version(void)
{
    ASSERT_LOCKED();
    return suballocations.version;
}

bool suballocations_ever_made(void)
{
    ASSERT_LOCKED();
    return suballocations.version != 0;
}

void suballocations_forget_in(const struct range *range)
{
    ASSERT_LOCKED();
    forget_overlapping(&suballocations, range->start, range->size);
}
