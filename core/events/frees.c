/* Takes a free through the checks, and moves its block to the history. */
#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/bad_frees.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/host_access.h"
#include "core/checks/access/message_races.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/access/races.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/events/graphs.h"
#include "core/events/streams.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/totals.h"
#include "core/queries/locate.h"
#include "core/stacks/stacks.h"
#include "core/strict/releases.h"

static bool frees_pooled_at_once(const struct call *call)
{
    const struct runtime_queries *queries = &call->backend->queries;
    return !call->stream && queries->frees_pooled_at_once && queries->frees_pooled_at_once();
}

/* What release_begin still needs of the block once it has let go of the lock. */
struct freed_block {
    bool is_live, is_valid, is_pinned;
};

static struct freed_block check_if_live(struct call *call, struct release *release, bool at_once)
{
    SCOPED_LOCK;
    struct block *block = blocks_live_at(release->address);
    if (!block)
        return (struct freed_block){0};
    bool is_valid = bad_frees_check_live(call, release, block);
    release->serial = block->serial;
    release->skips_wait = at_once && block_kind(block) == BLOCK_POOLED;
    release->born = block->born;
    order_enqueue(call);
    if (call->moment || release->skips_wait)
        races_check_free(call, block);
    message_races_check_free(call, block);
    pending_copies_forget(block->range.start, block->range.size);
    host_access_unprotect_locked(block);
    return (struct freed_block){.is_live = true,
                                .is_valid = is_valid,
                                .is_pinned = block_place(block).space == SPACE_PINNED};
}

/* The runtime may have made the memory in a way that we did not see, so it is asked first. */
static void check_not_live(struct call *call, uintptr_t address)
{
    if (locate_address(call, address, &(struct location){0}) != RUNTIME_DISOWNS_IT)
        return;
    SCOPED_LOCK;
    bad_frees_report_not_live(call, address, blocks_freed_at(address));
}

/* A plain free waits for the device, though no runtime promises that. */
static bool waits_for_device(const struct call *call, const struct release *release)
{
    return !call->stream && !release->skips_wait;
}

void release_begin(struct call *call, struct release *release)
{
    ASSERT_UNLOCKED();
    release->for_runtime = release->address;
    if (!release->address || call->captured)
        return;
    early_reads_end_all(); /* a free may wait for the device */
    stack_of(call);
    /* Once tracking has stopped the model is stale, and only strict mode still needs the event. */
    call->muted |= tracking.stopped;
    struct freed_block block = check_if_live(call, release, frees_pooled_at_once(call));
    if (block.is_pinned)
        pending_copies_await_readers_unlocked();
    if (!block.is_live)
        check_not_live(call, release->address);
    strict_release(call, release, block.is_valid);
    if (release->is_taken_over && !release->is_refused && waits_for_device(call, release))
        release->device_is_idle = wait_now(call, WAIT_FOR_DEVICE);
}

static void end_block(const struct call *call, struct block *block, enum outcome outcome)
{
    if (block_kind(block) == BLOCK_IMPORTED && block->reopenings && outcome_releases(outcome)) {
        block->reopenings--;
        return;
    }
    block->freed_stack = call->stack;
    block->freed_api = call->api;
    if (outcome_releases(outcome)) {
        unused_check_end(block);
        blocks_retire(block);
    }
}

static void note_release(const struct call *call, const struct release *release,
                         enum outcome outcome)
{
    SCOPED_LOCK;
    if (outcome == OUTCOME_DONE && release->accepts != ACCEPTS(BLOCK_IMPORTED))
        totals.frees++;
    /* Another thread may have been given the address already. */
    struct block *block = blocks_live_at(release->address);
    if (block && block->serial == release->serial && block_kind(block) != BLOCK_GLOBAL)
        end_block(call, block, outcome);
    if (outcome == OUTCOME_DONE && waits_for_device(call, release))
        order_assume_finished(NULL);
}

void release_end(struct call *call, const struct release *release, enum outcome outcome)
{
    ASSERT_UNLOCKED();
    if (capture_takes_step(call, outcome))
        capture_add_step(call, (struct step){STEP_FREE, .allocation.address = release->address});
    if (release->serial)
        note_release(call, release, outcome);
    strict_released(call, release);
}

static bool is_pinned_or_managed(uintptr_t address)
{
    SCOPED_LOCK;
    const struct block *block = blocks_live_at(address);
    return block &&
           (block_kind(block) == BLOCK_PINNED || block_place(block).space == SPACE_MANAGED);
}

bool release_by_libc(struct call *call, uintptr_t address)
{
    if (!is_pinned_or_managed(address))
        return false;
    stack_of(call);
    SCOPED_LOCK;
    struct block *block = blocks_live_at(address);
    if (block)
        bad_frees_check_live(call, &(struct release){.address = address}, block);
    return true;
}

static void explain_refused_unmap(const struct call *call, uintptr_t address)
{
    struct release release = {.address = address, .accepts = ACCEPTS(BLOCK_MAPPED)};
    struct block *block = blocks_live_at(address);
    if (block)
        bad_frees_check_live(call, &release, block);
    else
        bad_frees_report_not_live(call, address, blocks_freed_at(address));
}

void release_mappings(struct call *call, uintptr_t address, size_t size, serial_t checkpoint,
                      enum outcome outcome)
{
    stack_of(call);
    SCOPED_LOCK;
    if (outcome == OUTCOME_REFUSED)
        explain_refused_unmap(call, address);
    BLOCKS_FOR_EACH_FROM(block, blocks_live_from(address))
    {
        if (block->range.start - address >= size)
            break;
        /* A younger one is another thread's, which has mapped the address again. */
        if (block_kind(block) == BLOCK_MAPPED && block->serial <= checkpoint)
            end_block(call, block, outcome);
    }
}
