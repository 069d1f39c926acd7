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
    size_t launches, memory_steps;
    bool frees_on_launch;
};

static PER_PROCESS struct table graphs;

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
    for (size_t i = 0; graph && donor && i < graph->count && taken < donor->count; i++) {
        struct step *step = &graph->steps[i];
        if (node && step->node != node)
            continue;
        struct step updated = donor->steps[taken++];
        updated.node = step->node;
        updated.disabled = step->disabled;
        replace(graph, step, updated);
    }
    discard(donor);
    engine_unlock();
}

void graph_enable_node(uintptr_t handle, uintptr_t node, bool enabled)
{
    engine_lock();
    struct graph *graph = find(handle);
    for (size_t i = 0; graph && i < graph->count; i++) {
        if (graph->steps[i].node == node) {
            struct step updated = graph->steps[i];
            updated.disabled = !enabled;
            replace(graph, &graph->steps[i], updated);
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

void graph_replayed(struct call *call, uintptr_t handle, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    engine_lock();
    const struct graph *graph = find(handle);
    struct graph summary = graph ? *graph : (struct graph){0};
    engine_unlock();

    launches_made(call, summary.launches, OUTCOME_DONE);
    if (!summary.memory_steps)
        return;
    stack_of(call);
    struct step step;
    for (size_t position = 0; next_memory_step(handle, &position, &step);)
        play(call, &step, summary.frees_on_launch);
}
