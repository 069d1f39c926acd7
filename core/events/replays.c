/*
 * Plays the steps of a graph through the ordinary events and checks.
 *
 * A graph holds the addresses that it was built with, so they can only go stale when a block is
 * freed. Its kernels and copies are therefore checked before a replay only if the graph has changed
 * or a block has been freed since the last check. After the replay, its copies, allocations and
 * frees are played with findings muted, so that they count and the model stays true.
 *
 * A graph that allocates uses memory that does not exist before the replay. It is checked while it
 * is played instead, at every replay. Tensors are left to stale_graphs.c.
 */
#include "core/base/lock.h"
#include "core/checks/access/arguments.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/access/stale_graphs.h"
#include "core/checks/waste/unused.h"
#include "core/events/checked_launches.h"
#include "core/events/events.h"
#include "core/events/graphs.h"
#include "core/events/launch_checks.h"
#include "core/events/launches.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/stacks.h"
#include "core/strict/tensor_poison.h"

/* A position among a graph's steps. Playing one lets go of the lock, so it is copied out. */
struct cursor {
    uintptr_t graph;
    bool checks_kernels;
    size_t position;
    struct stored_step step;
};

/* Checks the kernels on its way, and stops at any other step or at a kernel that needs more. */
static bool advance(struct call *call, struct cursor *cursor, struct work *work,
                    struct unresolved *unresolved)
{
    SCOPED_LOCK;
    const struct graph *graph = graph_find(cursor->graph);
    while (graph && cursor->position < graph->count) {
        const struct stored_step *step = &graph->steps[cursor->position++];
        if (step->disabled || step->kind == STEP_NOTHING)
            continue;
        if (step->kind == STEP_LAUNCH && cursor->checks_kernels) {
            work->kernel = step->kernel;
            launch_checks_run(call, work, NULL, step->checked, &step->words, unresolved);
        }
        if (step->kind != STEP_LAUNCH || unresolved->count) {
            cursor->step = *step;
            return true;
        }
    }
    return false;
}

static bool next_step(struct call *call, struct cursor *cursor)
{
    struct unresolved unresolved = {.count = 0};
    struct work work = {.stack = call->stack, .api = call->api, .moment = call->moment};
    bool has_step = advance(call, cursor, &work, &unresolved);
    arguments_resolve_unlocked(call, &work, &unresolved);
    return has_step;
}

/* Says whether the steps are due for a check. */
static bool enqueue(struct call *call, uintptr_t handle)
{
    SCOPED_LOCK;
    struct graph *graph = graph_find(handle);
    bool is_due = graph && !graph->allocations && graph->checked != blocks_retired_count() + 1;
    if (is_due)
        graph->checked = blocks_retired_count() + 1;
    call->muted = graphs_lost_track();
    call->is_replay = true;
    order_enqueue(call);
    if (graph) {
        stale_graphs_check(call, graph);
        tensor_poison_note_replay_locked(call, graph);
    }
    /* A replay with signals may wait for any work so far, and anyone may wait for it. */
    if (graph && graph->signals)
        order_assume_finished(NULL);
    struct work work = {.stack = call->stack, .api = call->api, .moment = call->moment};
    launches_open_locked(call, &work, &(struct pointer_candidates){0}, handle);
    initialisation_lose_track();
    unused_lose_track();
    pending_copies_expect_writes(call->moment);
    return is_due;
}

void graph_replay_begin(struct call *call, uintptr_t graph)
{
    ASSERT_UNLOCKED();
    if (call->captured)
        return;
    early_reads_end_all();
    breadcrumb_prepare(call);
    stack_of(call);
    struct cursor cursor = {.graph = graph, .checks_kernels = true};
    for (bool is_due = enqueue(call, graph); is_due && next_step(call, &cursor);)
        if (cursor.step.kind == STEP_COPY)
            copy_begin(call, &cursor.step.copy);
    tensor_poison_await(call);
}

static serial_t serial_at(uintptr_t address)
{
    SCOPED_LOCK;
    const struct block *block = blocks_live_at(address);
    return block ? block->serial : 0;
}

/* The runtime has checked the graph's own frees, and a first replay has nothing to free. */
static void play_free(struct call *call, uintptr_t address)
{
    struct release release = {
        .address = address, .accepts = ACCEPTS(BLOCK_POOLED), .serial = serial_at(address)};
    release_end(call, &release, OUTCOME_DONE);
}

/* Steps are stored in the order in which they were added, so a later one may have written first. */
static void assume_all_written(void)
{
    SCOPED_LOCK;
    initialisation_lose_track();
}

static void play(struct call *call, struct stored_step *step, bool frees_on_launch)
{
    if (step->kind == STEP_COPY) {
        step->copy.is_replayed = true;
        copy_begin(call, &step->copy);
        assume_all_written();
        copy_end(call, &step->copy, OUTCOME_DONE);
    }
    if (step->kind == STEP_FREE || (step->kind == STEP_ALLOCATE && frees_on_launch))
        play_free(call, step->allocation.address);
    call->began = 0;
    if (step->kind == STEP_ALLOCATE)
        allocation_made(call, &step->allocation, OUTCOME_DONE);
}

static struct graph summary_of(uintptr_t handle)
{
    SCOPED_LOCK;
    const struct graph *graph = graph_find(handle);
    return graph ? *graph : (struct graph){0};
}

void graph_replay_end(struct call *call, uintptr_t graph, enum outcome outcome)
{
    ASSERT_UNLOCKED();
    if (capture_takes_step(call, outcome))
        graph_steps_copied(call->graph, graph, call->node);
    if (call->captured)
        return;
    struct graph summary = summary_of(graph);
    if (outcome == OUTCOME_DONE && summary.memory_steps) {
        struct cursor cursor = {.graph = graph, .checks_kernels = summary.allocations};
        call->muted |= !summary.allocations;
        while (next_step(call, &cursor))
            play(call, &cursor.step, summary.frees_on_launch);
    }
    call->muted = false;
    if (outcome == OUTCOME_DONE)
        checked_replay_count(graph);
    launches_conclude(call, summary.launches, outcome);
}
