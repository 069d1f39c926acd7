/* Checks frees: double-free, invalid-free and mismatched-free. */
#include "core/frees.h"

#include "core/engine.h"
#include "core/findings.h"
#include "core/graphs.h"
#include "core/host_access.h"
#include "core/order.h"
#include "core/races.h"
#include "core/strict.h"
#include "core/transit.h"
#include "core/unused.h"

static void report(const struct call *call, enum finding_kind kind, const char *reason,
                   const struct block *block, uintptr_t address)
{
    struct finding finding = finding_in_call(call, kind, reason, block);
    finding.details[0] = DETAIL_ADDRESS("address", address);
    if (block)
        finding.details[1] = DETAIL_NUMBER("offset", address - block->range.start);
    findings_add(&finding);
}

bool release_check_live(const struct call *call, const struct release *release, struct block *block)
{
    if (block_make(block) == BLOCK_GLOBAL)
        report(call, FINDING_INVALID_FREE, "global", block, release->address);
    else if (release->address != block->range.start)
        report(call, FINDING_INVALID_FREE, "interior", block, release->address);
    else if (!(release->accepts & ACCEPTS(block_make(block))))
        report(call, FINDING_MISMATCHED_FREE, "call", block, release->address);
    else if (release->names_device && call->device != block_place(block).device)
        report(call, FINDING_MISMATCHED_FREE, "device", block, release->address);
    else
        return true;
    block->blamed = true;
    return false;
}

void release_check_not_live(const struct call *call, uintptr_t address, const struct block *block)
{
    if (!block)
        report(call, FINDING_INVALID_FREE, "unknown", NULL, address);
    else if (block->lost_in_reset)
        report(call, FINDING_INVALID_FREE, "reset", block, address);
    else if (block->range.start != address)
        report(call, FINDING_INVALID_FREE, "interior", block, address);
    else
        report(call, FINDING_DOUBLE_FREE, "again", block, address);
}

void release_begin(struct call *call, struct release *release)
{
    release->for_runtime = release->address;
    if (!release->address || call->captured)
        return;
    stack_of(call);
    call->muted |= engine.stopped; /* the records are stale, and serve only strict mode's blocks */
    const struct backend *backend = call->backend;
    bool at_once =
        !call->stream && backend->frees_pooled_at_once && backend->frees_pooled_at_once();
    engine_lock();
    struct block *block = blocks_live_at(release->address);
    bool is_on_host = block && block_place(block).space == SPACE_PINNED;
    bool is_valid = block && release_check_live(call, release, block);
    if (block) {
        release->serial = block->serial;
        order_enqueue(call);
        release->skips_wait = at_once && block_make(block) == BLOCK_POOLED;
        release->born = block->born;
        if (call->moment || release->skips_wait)
            races_check_free(call, block);
        transit_forget(block->range.start, block->range.size);
        host_access_unprotect(block);
    }
    engine_unlock();
    if (is_on_host)
        transit_await_readers();
    /* The runtime may have made this memory in a way that we did not see. */
    if (!block &&
        blocks_locate(call, release->address, &(struct location){0}) == RUNTIME_DISOWNS_IT) {
        engine_lock();
        release_check_not_live(call, release->address, blocks_freed_at(release->address));
        engine_unlock();
    }
    strict_release(call, release, is_valid);
}

bool release_by_libc(struct call *call, uintptr_t address)
{
    engine_lock();
    const struct block *seen = blocks_live_at(address);
    bool is_wrong =
        seen && (block_make(seen) == BLOCK_PINNED || block_place(seen).space == SPACE_MANAGED);
    engine_unlock();
    if (!is_wrong)
        return false;
    stack_of(call);
    engine_lock();
    struct block *block = blocks_live_at(address);
    if (block)
        release_check_live(call, &(struct release){address}, block);
    engine_unlock();
    return true;
}

static void finish(const struct call *call, struct block *block, enum outcome outcome)
{
    if (block_make(block) == BLOCK_IMPORTED && block->reopenings && outcome_releases(outcome)) {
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
    engine_lock();
    engine.totals.frees += outcome == OUTCOME_DONE && release->accepts != ACCEPTS(BLOCK_IMPORTED);
    /* Another thread may have been given the address already. */
    struct block *block = blocks_live_at(release->address);
    if (block && block->serial == release->serial && block_make(block) != BLOCK_GLOBAL)
        finish(call, block, outcome);
    /* The runtime waits for the device, though it does not promise to. */
    if (!call->stream && !release->skips_wait && outcome == OUTCOME_DONE)
        order_assume_finished(NULL);
    engine_unlock();
    strict_released(call, release);
}

uint64_t release_horizon(void)
{
    engine_lock();
    uint64_t serial = blocks.last_serial;
    engine_unlock();
    return serial;
}

void release_mappings(struct call *call, uintptr_t address, size_t size, uint64_t made_before,
                      enum outcome outcome)
{
    stack_of(call);
    engine_lock();
    struct block *block = blocks_live_at(address);
    if (outcome == OUTCOME_REFUSED && block)
        release_check_live(call, &(struct release){address, ACCEPTS(BLOCK_MAPPED)}, block);
    else if (outcome == OUTCOME_REFUSED)
        release_check_not_live(call, address, blocks_freed_at(address));

    block = (struct block *)ranges_ceiling(&blocks.live, address);
    while (block && block->range.start - address < size) {
        struct block *next = blocks_after(block);
        if (block_make(block) == BLOCK_MAPPED && block->serial <= made_before)
            finish(call, block, outcome);
        block = next;
    }
    engine_unlock();
}
