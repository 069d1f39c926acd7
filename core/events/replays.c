/* Plays the steps of a graph through the ordinary events and checks. */
#include "core/events/replays.h"

#include "core/base/lock.h"
#include "core/checks/access/arguments.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/events/launch_checks.h"
#include "core/events/launches.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/pointer_scan.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/stacks.h"

/* Copies out the next step, as playing it lets go of the lock. Kernels are scanned on the way. */
static bool next_step(struct call *call, uintptr_t handle, size_t *position, bool scans,
                      struct stored_step *step)
{
    struct unresolved unresolved = {.count = 0};
    struct work work = {call->stack, call->api, NULL, call->moment};
    bool found = false;
    core_lock();
    const struct graph *graph = graph_find(handle);
    for (; graph && !found && *position < graph->count; ++*position) {
        const struct stored_step *next = &graph->steps[*position];
        if (next->disabled || next->kind == STEP_NOTHING || (next->kind == STEP_LAUNCH && !scans))
            continue;
        if (next->kind == STEP_LAUNCH) {
            work.kernel = next->kernel;
            launch_checks_run(call, &work, &next->words, &unresolved);
        }
        found = next->kind != STEP_LAUNCH || unresolved.count;
        if (found)
            *step = *next;
    }
    core_unlock();
    arguments_resolve_unlocked(call, &work, &unresolved);
    return found;
}

/* The runtime has checked the graph's own frees, and a first replay has nothing to free. */
static void play_free(struct call *call, uintptr_t address)
{
    core_lock();
    const struct block *block = blocks_live_at(address);
    struct release release = {address, ACCEPTS(BLOCK_POOLED), block ? block->serial : 0};
    core_unlock();
    release_end(call, &release, OUTCOME_DONE);
}

static void play(struct call *call, struct stored_step *step, bool frees_on_launch)
{
    if (step->kind == STEP_COPY) {
        step->copy.is_replayed = true;
        copy_begin(call, &step->copy);
        core_lock();
        /* The steps are in the order of their making, not of their running. */
        initialisation_lose_track();
        core_unlock();
        copy_end(call, &step->copy, OUTCOME_DONE);
    }
    if (step->kind == STEP_FREE || (step->kind == STEP_ALLOCATE && frees_on_launch))
        play_free(call, step->allocation.address);
    call->began = 0;
    if (step->kind == STEP_ALLOCATE)
        allocation_made(call, &step->allocation, OUTCOME_DONE);
}

/* A graph that allocates is checked as it is played, since its own memory is yet to come. */
void graph_replay_begin(struct call *call, uintptr_t handle)
{
    if (call->captured)
        return;
    breadcrumb_prepare(call);
    stack_of(call);
    core_lock();
    struct graph *graph = graph_find(handle);
    bool due = graph && !graph->allocations && graph->checked != blocks_retired_count() + 1;
    if (due)
        graph->checked = blocks_retired_count() + 1;
    call->muted = graphs_lost_track;
    order_enqueue(call);
    /* Such a replay may wait for any work so far, and anyone may wait for it. */
    if (graph && graph->signals)
        order_assume_finished(NULL);
    launches_open(call, &(struct work){call->stack, call->api, NULL, call->moment},
                  &(struct pointer_candidates){0}, handle);
    initialisation_lose_track();
    unused_lose_track();
    pending_copies_expect_writes(call->moment);
    core_unlock();
    struct stored_step step;
    for (size_t position = 0; due && next_step(call, handle, &position, true, &step);)
        if (step.kind == STEP_COPY)
            copy_begin(call, &step.copy);
}

void graph_replay_end(struct call *call, uintptr_t handle, enum outcome outcome)
{
    if (graph_takes(call, outcome))
        graph_append_graph(call->graph, handle, call->node);
    if (call->captured)
        return;
    core_lock();
    const struct graph *graph = graph_find(handle);
    struct graph summary = graph ? *graph : (struct graph){0};
    core_unlock();

    call->muted |= !summary.allocations;
    struct stored_step step;
    for (size_t position = 0; outcome == OUTCOME_DONE && summary.memory_steps &&
                              next_step(call, handle, &position, summary.allocations, &step);)
        play(call, &step, summary.frees_on_launch);
    call->muted = false;
    launches_conclude(call, summary.launches, outcome);
}
