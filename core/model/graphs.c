/* Stores the steps of graphs, and follows changes to them. */
#include "core/model/graphs.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/candidates.h"
#include "core/model/graph_tensors.h"
#include "core/model/pointer_scan.h"

#include <string.h>

static PER_PROCESS struct table graphs;
static PER_PROCESS bool has_lost_track;

struct graph *graph_find(uintptr_t handle)
{
    ASSERT_LOCKED();
    return table_find(&graphs, &handle, sizeof handle);
}

bool graphs_lost_track(void)
{
    ASSERT_LOCKED();
    return has_lost_track;
}

static bool touches_memory(const struct stored_step *step)
{
    return !step->disabled && step->kind != STEP_NOTHING && step->kind != STEP_LAUNCH &&
           step->kind != STEP_SIGNAL;
}

static void tally(struct graph *graph, const struct stored_step *step, int sign)
{
    if (!step->disabled && step->kind == STEP_LAUNCH)
        graph->launches += sign;
    else if (touches_memory(step))
        graph->memory_steps += sign;
    if (step->kind == STEP_ALLOCATE)
        graph->allocations += sign;
    if (step->kind == STEP_SIGNAL)
        graph->signals += sign;
    graph->checked = graph->tensors_checked = 0;
}

/* Keeps the graph's summary right. The step gets its own copy of its lists. */
static void replace(struct graph *graph, struct stored_step *step, struct stored_step replacement)
{
    if (replacement.kind == STEP_LAUNCH)
        replacement.words = candidates_keep(&replacement.words);
    if (step->kind == STEP_LAUNCH)
        candidates_free(&step->words);
    replacement.tensors = tensor_uses_copy(replacement.tensors);
    tensor_uses_free(step->tensors);
    tally(graph, step, -1);
    *step = replacement;
    tally(graph, step, 1);
}

static bool reserve_step(struct graph *graph)
{
    if (graph->count < graph->capacity)
        return true;
    size_t capacity = graph->capacity ? 2 * graph->capacity : 2;
    struct stored_step *steps = arena_allocate(capacity * sizeof *steps);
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
    ASSERT_LOCKED();
    struct pointer_candidate room[MOST_POINTER_CANDIDATES];
    struct stored_step stored = {.kind = step->kind, .node = step->node};
    if (step->kind == STEP_COPY) {
        stored.copy = step->copy;
    } else if (step->kind == STEP_ALLOCATE || step->kind == STEP_FREE) {
        stored.allocation = step->allocation;
    } else if (step->kind == STEP_LAUNCH) {
        stored.kernel = kernel_name(step->launch->kernel);
        stored.checked = step->launch->checked;
        stored.words =
            (struct pointer_candidates){.items = room, .capacity = MOST_POINTER_CANDIDATES};
        candidates_of_arguments(&stored.words, step->launch);
    }
    stored.tensors = tensor_uses_of(step, &stored.words);
    struct graph *graph = table_obtain(&graphs, &handle, sizeof handle, sizeof *graph);
    if (graph && reserve_step(graph))
        replace(graph, &graph->steps[graph->count++], stored);
}

void graph_append_graph(uintptr_t handle, uintptr_t other_handle, uintptr_t node)
{
    ASSERT_LOCKED();
    const struct graph *other = graph_find(other_handle);
    struct graph *graph =
        other ? table_obtain(&graphs, &handle, sizeof handle, sizeof *graph) : NULL;
    for (size_t i = 0, count = graph ? other->count : 0; i < count && reserve_step(graph); i++) {
        struct stored_step step = other->steps[i];
        step.node = node ? node : step.node;
        step.borrowed = !node;
        replace(graph, &graph->steps[graph->count++], step);
    }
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

/* Visits the steps of a node, which lie next to each other, or all steps if the node is 0. */
#define STEPS_FOR_EACH(step, graph, of_node)                                                \
    for (struct stored_step *step =                                                         \
             (graph)->steps + ((of_node) ? position_of(graph, of_node) : 0);                \
         step < (graph)->steps + (graph)->count && (!(of_node) || step->node == (of_node)); \
         step++)

uintptr_t graph_of_node(uintptr_t node)
{
    ASSERT_LOCKED();
    TABLE_FOR_EACH(struct graph, graph, &graphs) {
        size_t at = position_of(graph, node);
        if (graph->handle && at < graph->count && !graph->steps[at].borrowed)
            return graph->handle;
    }
    return 0;
}

void graph_adopt_node(uintptr_t clone, uintptr_t original, uintptr_t node)
{
    ASSERT_LOCKED();
    struct graph *graph = graph_find(clone);
    if (graph) {
        STEPS_FOR_EACH(step, graph, original) {
            step->node = node;
            step->borrowed = false;
        }
    }
}

static void discard(struct graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->count; i++)
        replace(graph, &graph->steps[i], (struct stored_step){.kind = STEP_NOTHING});
    arena_free(graph->steps, graph->capacity * sizeof *graph->steps);
    table_remove(&graphs, graph, sizeof *graph);
}

void graph_update(uintptr_t handle, uintptr_t node, uintptr_t donor_handle)
{
    ASSERT_LOCKED();
    struct graph *graph = graph_find(handle), *donor = graph_find(donor_handle);
    size_t taken = 0;
    if (graph && donor) {
        STEPS_FOR_EACH(step, graph, node) {
            struct stored_step updated =
                taken < donor->count ? donor->steps[taken++] : (struct stored_step){0};
            updated.node = step->node;
            updated.disabled = step->disabled;
            updated.borrowed = step->borrowed;
            replace(graph, step, updated);
        }
    }
    if (donor && !taken) {
        has_lost_track = true;
        tracking_gap("a graph was changed through a node that spacesan does not know; "
                     "from then on replays were counted but not checked");
    }
    discard(donor);
}

void graph_enable_node(uintptr_t handle, uintptr_t node, bool enabled)
{
    ASSERT_LOCKED();
    struct graph *graph = graph_find(handle);
    if (graph) {
        STEPS_FOR_EACH(step, graph, node) {
            struct stored_step updated = *step;
            updated.disabled = !enabled;
            replace(graph, step, updated);
        }
    }
}

void graph_free_on_launch(uintptr_t handle)
{
    ASSERT_LOCKED();
    struct graph *graph = graph_find(handle);
    if (graph)
        graph->frees_on_launch = true;
}

void graph_forget(uintptr_t handle)
{
    ASSERT_LOCKED();
    discard(graph_find(handle));
}

void graph_visit_launches(uintptr_t handle,
                          void (*visit)(void *, const char *, const struct pointer_candidates *),
                          void *data)
{
    ASSERT_LOCKED();
    const struct graph *graph = graph_find(handle);
    for (size_t i = 0; graph && i < graph->count; i++)
        if (graph->steps[i].kind == STEP_LAUNCH && !graph->steps[i].disabled)
            visit(data, graph->steps[i].kernel, &graph->steps[i].words);
}
