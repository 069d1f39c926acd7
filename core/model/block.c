/* What blocks and suballocations have in common. */
#include "core/model/block.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/model/activity.h"
#include "core/model/order.h"
#include "core/model/sites.h"
#include "core/model/totals.h"
#include "core/model/trends.h"
#include "core/model/usage_history.h"

#include <sys/syscall.h>
#include <unistd.h>

struct activity *activity_of(struct block *block)
{
    ASSERT_LOCKED();
    if (!block->activity)
        block->activity = activity_new();
    return block->activity;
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

void block_begin(struct block *block)
{
    ASSERT_LOCKED();
    block->serial = serial_next();
    if (!block_has(block, TRAIT_CACHED))
        totals.newest_uncached = block->serial;
    block->thread = thread_id();
    block->milliseconds = usage_history_now();
    site_gain(block->site, block->range.size);
    block->site->trend.last_made = order_now();
}

bool block_is_reused(const struct block *block)
{
    const struct trend *trend = &block->site->trend;
    return trend->floors && block->activity &&
           block->activity->launches[0].moment > trend->last_made;
}

void block_end(const struct block *block)
{
    ASSERT_LOCKED();
    site_lose(block->site, block->range.size);
    if (block_is_reused(block))
        block->site->trend.bytes_reused += block->range.size;
}

void history_append(struct history *history, struct block *block)
{
    ASSERT_LOCKED();
    block->freed = true;
    block->died = order_now();
    block->older = history->newest;
    *(history->newest ? &history->newest->newer : &history->oldest) = block;
    history->newest = block;
    history->count++;
}

void history_remove(struct history *history, struct block *block)
{
    ASSERT_LOCKED();
    *(block->older ? &block->older->newer : &history->oldest) = block->newer;
    *(block->newer ? &block->newer->older : &history->newest) = block->older;
    history->count--;
}

void history_notice_overflow(void)
{
    tracking_notice("the history of freed blocks filled up, and the oldest were forgotten; "
                    "history=N keeps more");
}
