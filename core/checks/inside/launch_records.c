/*
 * A kernel may log a violation long after its launch, so a retired record stays in a queue of the
 * latest ones. A plain launch's record is retired at once, and a graph's when the graph is updated
 * or destroyed.
 */
#include "core/checks/inside/launch_records.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/inside/bounds_tables.h"
#include "core/checks/inside/channels.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/innermost.h"

/* This is far more than a runtime's queues hold, and violations are read at each launch. */
enum { MOST_RETIRED = 1 << 15 };

static PER_PROCESS struct table records, graphs;
static PER_PROCESS struct launch_record *oldest_retired, *newest_retired;
static PER_PROCESS size_t retired_count;
static PER_PROCESS uint32_t last_number;
static PER_PROCESS unsigned last_slot;

struct pointee pointee_of_allocation(const struct block *allocation, uintptr_t address)
{
    size_t header = header_of_allocation(allocation);
    return (struct pointee){.start = allocation->range.start + header,
                            .size = allocation->range.size - header,
                            .site = allocation->site,
                            .label = allocation->label,
                            .serial = allocation->serial,
                            .writes = initialisation_unseen_writes(allocation_at(address))};
}

static size_t size_for(const struct checked_kernel *kernel)
{
    return offsetof(struct launch_record, pointees[kernel ? kernel->argument_origins : 0]);
}

struct launch_record *launch_record_find(uint32_t number)
{
    ASSERT_LOCKED();
    return table_find(&records, &number, sizeof number);
}

struct launch_record *launch_record_new(const struct checked_kernel *kernel)
{
    do
        last_number++;
    while (!last_number || launch_record_find(last_number));
    struct launch_record *record =
        table_obtain(&records, &last_number, sizeof last_number, size_for(kernel));
    if (record)
        record->kernel = kernel;
    return record;
}

struct work launch_record_work(const struct launch_record *record)
{
    struct work work = record->graph ? record->graph->last_replay : record->work;
    work.kernel = record->work.kernel;
    return work;
}

void launch_record_retire(struct launch_record *record)
{
    ASSERT_LOCKED();
    record->work = launch_record_work(record);
    record->graph = NULL;
    record->next = NULL;
    *(newest_retired ? &newest_retired->next : &oldest_retired) = record;
    newest_retired = record;
    if (++retired_count > MOST_RETIRED) {
        struct launch_record *oldest = oldest_retired;
        oldest_retired = oldest->next;
        retired_count--;
        table_remove(&records, oldest, size_for(oldest->kernel));
    }
}

/* ---- Graphs ---- */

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
    retire_from(&graph->records, node);
    if (last) {
        last->next = graph->records;
        graph->records = graph->drafts;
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
