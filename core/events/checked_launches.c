/* Launches and graphs whose kernels the back end has replaced by ones that check themselves. */
#include "core/events/checked_launches.h"

#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/checks/inside/argument_bounds.h"
#include "core/checks/inside/bounds_tables.h"
#include "core/checks/inside/channels.h"
#include "core/checks/inside/checked_graphs.h"
#include "core/checks/inside/launch_records.h"
#include "core/checks/inside/violations.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/operations.h"
#include "core/model/kernel_coverage.h"

struct channel *channel_opened(const struct call *call, struct range *memory)
{
    SCOPED_LOCK;
    struct channel *channel = channel_new(call->backend, call->device);
    if (channel)
        *memory = (struct range){(uintptr_t)channel->memory, sizeof *channel->memory};
    return channel;
}

void channel_mapped(struct channel *channel, uintptr_t on_device)
{
    SCOPED_LOCK;
    channel->on_device = on_device;
}

void channel_closed(struct channel *channel)
{
    SCOPED_LOCK;
    violations_collect();
    checked_graphs_free_all(channel);
    channel_free(channel);
}

struct launch_record *checked_launch_begin(struct call *call, const struct launch *launch)
{
    return argument_bounds_fill(call, launch, false);
}

void checked_launch_enqueued(struct launch_record *record, const struct launch *launch,
                             const struct work *work)
{
    SCOPED_LOCK;
    violations_collect();
    record->work = *work;
    const struct bounds_table *table =
        record->need ? bounds_table_for(launch->channel, record->need, work->moment) : NULL;
    launch->header->table = table ? table->self : 0;
    launch_record_retire(record);
}

void checked_launch_count(const struct launch *launch)
{
    SCOPED_LOCK;
    kernel_coverage_count(kernel_name(launch->kernel), launch->checked, launch->obstacle);
}

/* ---- Graphs ---- */

struct checked_graph *graph_checks_begin(uintptr_t executable)
{
    SCOPED_LOCK;
    return checked_graph_of(executable);
}

static struct launch_record *record_as_built(void)
{
    SCOPED_LOCK;
    return launch_record_new(NULL);
}

bool graph_checks_add(struct call *call, struct checked_graph *graph, uintptr_t node,
                      const struct launch *launch, uintptr_t state)
{
    struct launch_record *record =
        launch->checked ? argument_bounds_fill(call, launch, true) : record_as_built();
    if (!record)
        return false;
    SCOPED_LOCK;
    record->obstacle = launch->obstacle;
    record->work.kernel = kernel_name(launch->kernel);
    record->replay = &graph->last_replay;
    record->node = node;
    record->next = graph->drafts;
    graph->drafts = record;
    if (launch->checked) {
        graph->channel = launch->channel;
        launch->header->table = state + offsetof(struct check_state, graph_tables[graph->slot]);
    }
    return launch->checked;
}

void graph_checks_undo(struct checked_graph *graph, bool only_last)
{
    SCOPED_LOCK;
    for (struct launch_record *draft = graph->drafts; draft;
         draft = only_last ? NULL : draft->next) {
        draft->obstacle = draft->kernel ? OBSTACLE_DOES_NOT_FIT : draft->obstacle;
    }
}

void graph_checks_end(struct checked_graph *graph, uintptr_t executable, uintptr_t node)
{
    SCOPED_LOCK;
    if (executable)
        checked_graph_commit(graph, executable, node);
    else if (graph->handle)
        checked_graph_drop_drafts(graph);
    else
        checked_graph_free(graph);
}

struct table_change graph_checks_replaying(const struct call *call, uintptr_t executable)
{
    SCOPED_LOCK;
    violations_collect();
    struct checked_graph *graph = checked_graph_of(executable);
    if (!graph || call->captured)
        return (struct table_change){0};
    graph->last_replay =
        (struct work){.stack = call->stack, .api = call->api, .moment = call->moment};
    enum table_need need = NEEDS_NO_TABLE;
    for (const struct launch_record *record = graph->records; record; record = record->next)
        need = record->need > need ? record->need : need;
    if (!need)
        return (struct table_change){0};
    const struct bounds_table *table = bounds_table_for(graph->channel, need, call->moment);
    return (struct table_change){graph->channel, graph->slot,
                                 table ? &table->self : &graph->channel->memory->no_table};
}

void checked_replay_count(uintptr_t executable)
{
    SCOPED_LOCK;
    const struct checked_graph *graph = checked_graph_of(executable);
    for (const struct launch_record *record = graph ? graph->records : NULL; record;
         record = record->next)
        kernel_coverage_count(record->work.kernel, record->obstacle ? NULL : record->kernel,
                              record->obstacle);
}
