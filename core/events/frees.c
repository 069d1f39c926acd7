/* Checks frees: double-free, invalid-free and mismatched-free. */
#include "core/events/frees.h"

#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/checks/access/bad_frees.h"
#include "core/checks/access/host_access.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/access/races.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/totals.h"
#include "core/queries/locate.h"
#include "core/stacks/stacks.h"
#include "core/strict/policy.h"

void release_begin(struct call *call, struct release *release)
{
    release->for_runtime = release->address;
    if (!release->address || call->captured)
        return;
    stack_of(call);
    call->muted |=
        tracking.stopped; /* the records are stale, and serve only strict mode's blocks */
    const struct backend *backend = call->backend;
    bool at_once = !call->stream && backend->queries.frees_pooled_at_once &&
                   backend->queries.frees_pooled_at_once();
    core_lock();
    struct block *block = blocks_live_at(release->address);
    bool is_on_host = block && block_place(block).space == SPACE_PINNED;
    bool is_valid = block && bad_frees_check_live(call, release, block);
    if (block) {
        release->serial = block->serial;
        order_enqueue(call);
        release->skips_wait = at_once && block_kind(block) == BLOCK_POOLED;
        release->born = block->born;
        if (call->moment || release->skips_wait)
            races_check_free(call, block);
        pending_copies_forget(block->range.start, block->range.size);
        host_access_unprotect_locked(block);
    }
    core_unlock();
    if (is_on_host)
        pending_copies_await_readers_unlocked();
    /* The runtime may have made this memory in a way that we did not see. */
    if (!block &&
        blocks_locate(call, release->address, &(struct location){0}) == RUNTIME_DISOWNS_IT) {
        core_lock();
        bad_frees_report_not_live(call, release->address, blocks_freed_at(release->address));
        core_unlock();
    }
    strict_release(call, release, is_valid);
}

bool release_by_libc(struct call *call, uintptr_t address)
{
    core_lock();
    const struct block *seen = blocks_live_at(address);
    bool is_wrong =
        seen && (block_kind(seen) == BLOCK_PINNED || block_place(seen).space == SPACE_MANAGED);
    core_unlock();
    if (!is_wrong)
        return false;
    stack_of(call);
    core_lock();
    struct block *block = blocks_live_at(address);
    if (block)
        bad_frees_check_live(call, &(struct release){address}, block);
    core_unlock();
    return true;
}

static void finish(const struct call *call, struct block *block, enum outcome outcome)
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

void release_end(struct call *call, const struct release *release, enum outcome outcome)
{
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_FREE, .allocation.address = release->address});
    if (!release->serial) {
        strict_released(call, release);
        return;
    }
    core_lock();
    totals.frees += outcome == OUTCOME_DONE && release->accepts != ACCEPTS(BLOCK_IMPORTED);
    /* Another thread may have been given the address already. */
    struct block *block = blocks_live_at(release->address);
    if (block && block->serial == release->serial && block_kind(block) != BLOCK_GLOBAL)
        finish(call, block, outcome);
    /* The runtime waits for the device, though it does not promise to. */
    if (!call->stream && !release->skips_wait && outcome == OUTCOME_DONE)
        order_assume_finished(NULL);
    core_unlock();
    strict_released(call, release);
}

void release_mappings(struct call *call, uintptr_t address, size_t size, uint64_t checkpoint,
                      enum outcome outcome)
{
    stack_of(call);
    core_lock();
    struct block *block = blocks_live_at(address);
    if (outcome == OUTCOME_REFUSED && block)
        bad_frees_check_live(call, &(struct release){address, ACCEPTS(BLOCK_MAPPED)}, block);
    else if (outcome == OUTCOME_REFUSED)
        bad_frees_report_not_live(call, address, blocks_freed_at(address));

    block = blocks_live_from(address);
    while (block && block->range.start - address < size) {
        struct block *next = blocks_after(block);
        if (block_kind(block) == BLOCK_MAPPED && block->serial <= checkpoint)
            finish(call, block, outcome);
        block = next;
    }
    core_unlock();
}
