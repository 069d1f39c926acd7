/* The records of a change are drafts until the driver has accepted it, since a change may fail. */
#include "core/checks/inside/checked_graphs.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/checks/inside/channels.h"
#include "core/checks/inside/launch_records.h"
#include "core/interface/checked_kernels.h"

static PER_PROCESS struct table graphs;
static PER_PROCESS unsigned last_slot;

struct checked_graph *checked_graph_of(uintptr_t handle)
{
    ASSERT_LOCKED();
    if (handle)
        return table_find(&graphs, &handle, sizeof handle);
    struct checked_graph *graph = arena_allocate(sizeof *graph);
    if (graph)
        graph->slot = last_slot++ % GRAPH_SLOTS;
    return graph;
}

/* Retires the node's records in the list, or with the node 0 all of them. */
static void retire_from(struct launch_record **link, uintptr_t node)
{
    while (*link) {
        struct launch_record *record = *link;
        if (node && record->node != node) {
            link = &record->next;
        } else {
            *link = record->next;
            launch_record_retire(record);
        }
    }
}

void checked_graph_commit(struct checked_graph *graph, uintptr_t handle, uintptr_t node)
{
    ASSERT_LOCKED();
    if (!graph->handle) {
        struct checked_graph *stale = checked_graph_of(handle);
        if (stale)
            checked_graph_free(stale);
        graph->handle = handle;
        table_attach(&graphs, graph, sizeof handle);
    }
    /*
     * A later update names a node of the graph that was instantiated, even after another graph has
     * updated the executable. Both have their kernels in the same order.
     */
    const struct launch_record *old = node ? NULL : graph->records;
    struct launch_record *last = NULL;
    for (struct launch_record *draft = graph->drafts; draft; last = draft, draft = draft->next) {
        draft->node = old ? old->node : draft->node;
        old = old ? old->next : NULL;
    }
    /* To keep that order, a node's new records take the place of its old ones. */
    struct launch_record **place = &graph->records;
    while (node && *place && (*place)->node != node)
        place = &(*place)->next;
    retire_from(place, node);
    if (last) {
        last->next = *place;
        *place = graph->drafts;
    }
    graph->drafts = NULL;
}

void checked_graph_drop_drafts(struct checked_graph *graph)
{
    retire_from(&graph->drafts, 0);
}

void checked_graph_free(struct checked_graph *graph)
{
    checked_graph_drop_drafts(graph);
    retire_from(&graph->records, 0);
    if (graph->handle)
        table_detach(&graphs, graph);
    arena_free(graph, sizeof *graph);
}

void checked_graphs_free_all(const struct channel *channel)
{
    TABLE_FOR_EACH(struct checked_graph, graph, &graphs) {
        if (graph->channel == channel)
            checked_graph_free(graph);
    }
}
