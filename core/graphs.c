/* Stores the steps of graphs, and plays them through the ordinary events. */
#include "core/graphs.h"

#include "core/engine.h"
#include "core/frees.h"
#include "core/launches.h"

struct graph {
    struct entry entry;
    uintptr_t handle;
    struct step *steps;
    size_t count, capacity;
    /* A summary, so that a replay need not visit every kernel. */
    size_t launches, memory_steps, allocations;
    uint64_t checked; /* 1 more than blocks.retired at the last check; 0 after a change */
    size_t cursor; /* where the last search for a node ended; programs go through them in order */
    bool frees_on_launch;
};

static PER_PROCESS struct table graphs;
static PER_PROCESS bool lost_track;

static struct graph *find(uintptr_t handle)
{
    return table_find(&graphs, &handle, sizeof handle);
}

static bool touches_memory(const struct step *step)
{
    return !step->disabled && step->kind != STEP_NOTHING && step->kind != STEP_LAUNCH;
}

static void tally(struct graph *graph, const struct step *step, int sign)
{
    if (!step->disabled && step->kind == STEP_LAUNCH)
        graph->launches += sign;
    else if (touches_memory(step))
        graph->memory_steps += sign;
    if (step->kind == STEP_ALLOCATE)
        graph->allocations += sign;
    graph->checked = 0;
}

static void replace(struct graph *graph, struct step *step, struct step replacement)
{
    tally(graph, step, -1);
    *step = replacement;
    tally(graph, step, 1);
}

static bool make_room(struct graph *graph)
{
    if (graph->count < graph->capacity)
        return true;
    size_t capacity = graph->capacity ? 2 * graph->capacity : 2;
    struct step *steps = arena_allocate(capacity * sizeof *steps);
    if (!steps)
        return false;
    if (graph->count)
        memcpy(steps, graph->steps, graph->count * sizeof *steps);
    arena_free(graph->steps, graph->capacity * sizeof *steps);
    graph->steps = steps;
    graph->capacity = capacity;
    return true;
}

void graph_append(uintptr_t handle, const struct step *step)
{
    engine_lock();
    struct graph *graph = table_obtain(&graphs, &handle, sizeof handle, sizeof *graph);
    if (graph && make_room(graph))
        replace(graph, &graph->steps[graph->count++], *step);
    engine_unlock();
}

void graph_record(const struct call *call, struct step step)
{
    step.node = call->node;
    graph_append(call->graph, &step);
}

void graph_append_graph(uintptr_t handle, uintptr_t other_handle, uintptr_t node)
{
    engine_lock();
    const struct graph *other = find(other_handle);
    struct graph *graph =
        other ? table_obtain(&graphs, &handle, sizeof handle, sizeof *graph) : NULL;
    for (size_t i = 0, count = graph ? other->count : 0; i < count && make_room(graph); i++) {
        struct step step = other->steps[i];
        step.node = node ? node : step.node;
        step.borrowed = !node;
        replace(graph, &graph->steps[graph->count++], step);
    }
    engine_unlock();
}

/* The first step of the node, or the end of the steps. */
static size_t position_of(struct graph *graph, uintptr_t node)
{
    for (size_t i = 0; i < graph->count; i++) {
        size_t at = (graph->cursor + i) % graph->count;
        if (graph->steps[at].node != node)
            continue;
        while (at > 0 && graph->steps[at - 1].node == node)
            at--;
        return graph->cursor = at;
    }
    return graph->count;
}

#define STEPS_FOR_EACH(step, graph, of_node)                                                 \
    for (struct step *step = (graph)->steps + ((of_node) ? position_of(graph, of_node) : 0); \
         step < (graph)->steps + (graph)->count && (!(of_node) || step->node == (of_node));  \
         step++)

uintptr_t graph_of_node(uintptr_t node)
{
    uintptr_t handle = 0;
    engine_lock();
    TABLE_FOR_EACH(struct graph, graph, &graphs) {
        size_t at = handle ? graph->count : position_of(graph, node);
        if (at < graph->count && !graph->steps[at].borrowed)
            handle = graph->handle;
    }
    engine_unlock();
    return handle;
}

void graph_adopt_node(uintptr_t clone, uintptr_t original, uintptr_t node)
{
    engine_lock();
    struct graph *graph = find(clone);
    if (graph) {
        STEPS_FOR_EACH(step, graph, original) {
            step->node = node;
            step->borrowed = false;
        }
    }
    engine_unlock();
}

static void discard(struct graph *graph)
{
    if (!graph)
        return;
    arena_free(graph->steps, graph->capacity * sizeof *graph->steps);
    table_remove(&graphs, graph, sizeof *graph);
}

void graph_update(uintptr_t handle, uintptr_t node, uintptr_t donor_handle)
{
    engine_lock();
    struct graph *graph = find(handle), *donor = find(donor_handle);
    size_t taken = 0;
    if (graph && donor) {
        STEPS_FOR_EACH(step, graph, node) {
            struct step updated = taken < donor->count ? donor->steps[taken++] : (struct step){0};
            updated.node = step->node;
            updated.disabled = step->disabled;
            updated.borrowed = step->borrowed;
            replace(graph, step, updated);
        }
    }
    if (donor && !taken) {
        lost_track = true;
        engine_notice("a graph was changed through a node that spacesan does not know; "
                      "from then on replays were counted but not checked");
    }
    discard(donor);
    engine_unlock();
}

void graph_enable_node(uintptr_t handle, uintptr_t node, bool enabled)
{
    engine_lock();
    struct graph *graph = find(handle);
    if (graph) {
        STEPS_FOR_EACH(step, graph, node) {
            struct step updated = *step;
            updated.disabled = !enabled;
            replace(graph, step, updated);
        }
    }
    engine_unlock();
}

void graph_free_on_launch(uintptr_t handle)
{
    engine_lock();
    struct graph *graph = find(handle);
    if (graph)
        graph->frees_on_launch = true;
    engine_unlock();
}

void graph_forget(uintptr_t handle)
{
    engine_lock();
    discard(find(handle));
    engine_unlock();
}

/* Copies out the next step that touches memory, because playing it lets go of the lock. */
static bool next_memory_step(uintptr_t handle, size_t *position, struct step *step)
{
    bool found = false;
    engine_lock();
    const struct graph *graph = find(handle);
    for (; graph && !found && *position < graph->count; ++*position) {
        found = touches_memory(&graph->steps[*position]);
        if (found)
            *step = graph->steps[*position];
    }
    engine_unlock();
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
        copy_begin(call, &step->copy);
        copy_end(call, &step->copy, OUTCOME_DONE);
        return;
    }
    if (step->kind == STEP_FREE || frees_on_launch)
        play_free(call, step->allocation.address);
    if (step->kind == STEP_ALLOCATE)
        allocation_made(call, &step->allocation, OUTCOME_DONE);
}

/* A graph that allocates is checked as it is played, since its own memory is yet to come. */
void graph_replay_begin(struct call *call, uintptr_t handle)
{
    engine_lock();
    struct graph *graph = call->captured ? NULL : find(handle);
    bool due = graph && !graph->allocations && graph->checked != blocks.retired + 1;
    if (due)
        graph->checked = blocks.retired + 1;
    call->muted = lost_track;
    engine_unlock();
    struct step step;
    for (size_t position = 0; due && next_memory_step(handle, &position, &step);)
        if (step.kind == STEP_COPY)
            copy_begin(call, &step.copy);
}

void graph_replay_end(struct call *call, uintptr_t handle, enum outcome outcome)
{
    if (graph_takes(call, outcome))
        graph_append_graph(call->graph, handle, call->node);
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    engine_lock();
    const struct graph *graph = find(handle);
    struct graph summary = graph ? *graph : (struct graph){0};
    engine.totals.launches += summary.launches;
    engine_unlock();

    if (!summary.memory_steps)
        return;
    stack_of(call);
    call->muted |= !summary.allocations;
    struct step step;
    for (size_t position = 0; next_memory_step(handle, &position, &step);)
        play(call, &step, summary.frees_on_launch);
}
