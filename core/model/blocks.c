/* Keeps the index of blocks consistent with what runtimes hand out. */
#include "core/model/blocks.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/spaces.h"
#include "core/interface/synthetic_addresses.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/forgotten.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"

static PER_PROCESS struct {
    struct ranges live, freed;
    uint64_t version;
    uintptr_t lowest, highest;
    struct history history;
    uint64_t retired_count;
} blocks;

static void leave_live(struct block *block)
{
    ranges_remove(&blocks.live, &block->range);
    blocks.version++;
    block_end(block);
    /* Borrowed memory is still there after its release, but a framework's pool is done with it. */
    if (block->is_carved || !block_has(block, TRAIT_BORROWED))
        suballocations_end_in(&block->range);
    if (block_kind(block) == BLOCK_MAPPED && block->backing) {
        resource_unmapped(block->backing);
        block->backing = NULL;
    }
}

void blocks_forget(struct block *block)
{
    ASSERT_LOCKED();
    if (block->freed) {
        ranges_remove(&blocks.freed, &block->range);
        history_remove(&blocks.history, block);
    } else {
        leave_live(block);
    }
    activity_free(block->activity);
    arena_free(block, sizeof *block);
}

static void forget_oldest(void)
{
    struct block *oldest = blocks.history.oldest;
    history_notice_overflow();
    /* Host addresses are not noted, since malloc and mmap hand them out again unseen. */
    if (block_place(oldest).space == SPACE_DEVICE)
        forgotten_add(oldest->range.start, oldest->range.size);
    blocks_forget(oldest);
}

void blocks_retire(struct block *block)
{
    ASSERT_LOCKED();
    leave_live(block);
    ranges_insert(&blocks.freed, &block->range);
    history_append(&blocks.history, block);
    blocks.retired_count++;
    if (blocks.history.count > (uint64_t)options.history)
        forget_oldest();
}

struct block *blocks_add(struct site *site, uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    /* A live block here is being freed by another thread, or was freed unseen. */
    for (struct range *old; (old = ranges_overlapping(&blocks.live, start, size));)
        blocks_forget(block_of_range(old));
    for (struct range *old; (old = ranges_overlapping(&blocks.freed, start, size));)
        blocks_forget(block_of_range(old));
    forgotten_remove(start, size);

    struct block *block = arena_allocate(sizeof *block);
    if (!block)
        return NULL;
    block->range = (struct range){.start = start, .size = size};
    block->site = site;
    block_begin(block);
    ranges_insert(&blocks.live, &block->range);
    blocks.version++;
    if (!blocks.lowest || start < blocks.lowest)
        blocks.lowest = start;
    if (start + size > blocks.highest && !address_is_synthetic(start))
        blocks.highest = start + size;
    return block;
}

struct block *blocks_live_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of_range(ranges_containing(&blocks.live, address));
}

struct block *blocks_freed_at(uintptr_t address)
{
    ASSERT_LOCKED();
    struct block *block = block_of_range(ranges_containing(&blocks.freed, address));
    if (!block && forgotten_includes(address) && !blocks_live_at(address))
        tracking_gap("the program used the address of a freed block that had left the history; "
                     "history=N keeps more");
    return block;
}

struct block *blocks_live_from(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of_range(ranges_ceiling(&blocks.live, address));
}

struct block *blocks_live_up_to(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of_range(ranges_floor(&blocks.live, address));
}

struct block *blocks_after(const struct block *block)
{
    ASSERT_LOCKED();
    return block ? block_of_range(ranges_ceiling(&blocks.live, block->range.start + 1)) : NULL;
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
