/* Keeps the two indexes of blocks consistent with what the runtime hands out. */
#include "core/model/blocks.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/forgotten.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/model/usage_history.h"

#include <sys/syscall.h>
#include <unistd.h>

PER_PROCESS struct blocks blocks, suballocations;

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

static void leave_live(struct block *block)
{
    struct blocks *index = blocks_index(block->site);
    ranges_remove(&index->live, &block->range);
    index->live_count--;
    index->changes++;
    site_lose(block->site, block->range.size);
    suballocations_end_with(block);
    if (block_kind(block) == BLOCK_MAPPED && block->backing) {
        resource_unmapped(block->backing);
        block->backing = NULL;
    }
}

static void leave_history(struct block *block)
{
    struct blocks *index = blocks_index(block->site);
    ranges_remove(&index->freed, &block->range);
    index->freed_count--;
    *(block->older ? &block->older->newer : &index->oldest) = block->newer;
    *(block->newer ? &block->newer->older : &index->newest) = block->older;
}

void blocks_forget(struct block *block)
{
    if (block->freed)
        leave_history(block);
    else
        leave_live(block);
    activity_free(block->activity);
    arena_free(block, sizeof *block);
}

void blocks_retire(struct block *block)
{
    struct blocks *index = blocks_index(block->site);
    leave_live(block);
    block->freed = true;
    block->died = order_now();
    index->retired++;
    block->older = index->newest;
    *(index->newest ? &index->newest->newer : &index->oldest) = block;
    index->newest = block;
    ranges_insert(&index->freed, &block->range);
    if (++index->freed_count > (uint64_t)options.history) {
        tracking_notice("the history of freed blocks filled up, and the oldest were forgotten; "
                        "history=N keeps more");
        /* Host addresses come back from malloc and mmap, unseen. */
        if (index == &blocks && block_place(index->oldest).space == SPACE_DEVICE)
            forgotten_add(index->oldest->range.start, index->oldest->range.size);
        blocks_forget(index->oldest);
    }
}

struct block *blocks_add(struct site *site, uintptr_t start, size_t size)
{
    struct blocks *index = blocks_index(site);
    /* A live block here is being freed by another thread, or was freed unseen. */
    for (struct range *old; (old = ranges_overlapping(&index->live, start, size));)
        blocks_forget((struct block *)old);
    for (struct range *old; (old = ranges_overlapping(&index->freed, start, size));)
        blocks_forget((struct block *)old);
    if (index == &blocks)
        forgotten_remove(start, size);

    struct block *block = arena_allocate(sizeof *block);
    if (!block)
        return NULL;
    block->range = (struct range){.start = start, .size = size};
    block->site = site;
    block->serial = ++blocks.last_serial;
    block->thread = thread_id();
    block->milliseconds = usage_history_now();
    ranges_insert(&index->live, &block->range);
    index->live_count++;
    index->changes++;
    if (!index->lowest || start < index->lowest)
        index->lowest = start;
    if (start + size > index->highest && start >> 63 == 0) /* not OpenMP's stand-in addresses */
        index->highest = start + size;
    site_gain(site, size);
    return block;
}

bool blocks_is_live(uintptr_t address)
{
    core_lock();
    bool live = blocks_live_at(address);
    core_unlock();
    return live;
}

enum whereabouts blocks_locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    enum { SMALLEST_GRANULE = 4096 };
    if (padding_hides(address))
        return RUNTIME_DISOWNS_IT;
    enum whereabouts whereabouts = call->backend->locate(call, address, location);
    if (whereabouts != RUNTIME_OWNS_IT && whereabouts != RUNTIME_ACCEPTS_IT)
        return whereabouts;
    core_lock();
    const struct block *freed = blocks_freed_at(address);
    const struct range *before = ranges_floor(&blocks.live, address);
    bool is_idle =
        freed && block_kind(freed) == BLOCK_POOLED && freed->range.start == location->start;
    bool is_slack = before && block_place((const struct block *)before).space == SPACE_DEVICE &&
                    (range_end(before) - 1) / SMALLEST_GRANULE == address / SMALLEST_GRANULE;
    core_unlock();
    if (whereabouts == RUNTIME_ACCEPTS_IT)
        return freed || is_slack ? RUNTIME_DISOWNS_IT : RUNTIME_UNSURE;
    return is_idle ? RUNTIME_DISOWNS_IT
                   : RUNTIME_OWNS_IT; /* HIP owns up to a pool's spare memory */
}
