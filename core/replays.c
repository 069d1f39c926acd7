/* Plays the steps of a graph through the ordinary events and checks. */
#include "core/arguments.h"
#include "core/breadcrumbs.h"
#include "core/engine.h"
#include "core/frees.h"
#include "core/graph_store.h"
#include "core/initialisation.h"
#include "core/order.h"
#include "core/stacks.h"
#include "core/transit.h"
#include "core/unused.h"

/* Copies out the next step, as playing it lets go of the lock. Kernels are scanned on the way. */
static bool next_step(struct call *call, uintptr_t handle, size_t *position, bool scans,
                      struct step *step)
{
    struct doubts doubts = {.count = 0};
    struct work work = {call->stack, call->api, NULL, call->moment};
    bool found = false;
    engine_lock();
    const struct graph *graph = graph_find(handle);
    for (; graph && !found && *position < graph->count; ++*position) {
        const struct step *next = &graph->steps[*position];
        if (next->disabled || next->kind == STEP_NOTHING || (next->kind == STEP_LAUNCH && !scans))
            continue;
        if (next->kind == STEP_LAUNCH) {
            work.kernel = next->kernel;
            arguments_scan(call, &work, &next->words, &doubts);
        }
        found = next->kind != STEP_LAUNCH || doubts.count;
        if (found)
            *step = *next;
    }
    engine_unlock();
    arguments_settle(call, &work, &doubts);
    return found;
}

/* The runtime has checked the graph's own frees, and a first replay has nothing to free. */
static void play_free(struct call *call, uintptr_t address)
{
    engine_lock();
    const struct block *block = blocks_live_at(address);
    struct release release = {address, ACCEPTS(BLOCK_POOLED), block ? block->serial : 0};
    engine_unlock();
    release_end(call, &release, OUTCOME_DONE);
}

static void play(struct call *call, struct step *step, bool frees_on_launch)
{
    if (step->kind == STEP_COPY) {
        step->copy.is_replayed = true;
        copy_begin(call, &step->copy);
        engine_lock();
        /* The steps are in the order of their making, not of their running. */
        initialisation_lose_track();
        engine_unlock();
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
    engine_lock();
    struct graph *graph = graph_find(handle);
    bool due = graph && !graph->allocations && graph->checked != blocks.retired + 1;
    if (due)
        graph->checked = blocks.retired + 1;
    call->muted = graphs_lost_track;
    order_enqueue(call);
    /* Such a replay may wait for any work so far, and anyone may wait for it. */
    if (graph && graph->signals)
        order_assume_finished(NULL);
    launches_open(call, &(struct work){call->stack, call->api, NULL, call->moment},
                  &(struct words){0}, handle);
    initialisation_lose_track();
    unused_lose_track();
    transit_expect_writes(call->moment);
    engine_unlock();
    struct step step;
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
    engine_lock();
    const struct graph *graph = graph_find(handle);
    struct graph summary = graph ? *graph : (struct graph){0};
    engine_unlock();

    call->muted |= !summary.allocations;
    struct step step;
    for (size_t position = 0; outcome == OUTCOME_DONE && summary.memory_steps &&
                              next_step(call, handle, &position, summary.allocations, &step);)
        play(call, &step, summary.frees_on_launch);
    call->muted = false;
    launches_conclude(call, summary.launches, outcome);
}
