/* Captures, and the building and changing of graphs. */
#include "core/events/graphs.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/checks/inside/checked_graphs.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/model/captures.h"
#include "core/model/graphs.h"
#include "core/model/order.h"

void capture_beginning(void)
{
    captures_add_unlocked();
}

void capture_began(uintptr_t graph)
{
    SCOPED_LOCK;
    captures_note_supplied(graph);
    /*
     * PyTorch makes and fills its generator's seed on the capture's stream just now, and again on
     * another before each replay. It relies on the capture taking far longer than that first
     * kernel.
     */
    order_assume_finished(NULL);
}

bool capture_ended(uintptr_t graph)
{
    SCOPED_LOCK;
    bool was_supplied = captures_remove(graph);
    return graph && !was_supplied;
}

bool capture_is_open(void)
{
    return captures_are_open();
}

COLD void capture_add_step(const struct call *call, struct step step)
{
    step.node = call->node;
    graph_step_added(call->graph, &step);
}

void graph_step_added(uintptr_t graph, const struct step *step)
{
    SCOPED_LOCK;
    graph_append(graph, step);
}

void graph_steps_copied(uintptr_t graph, uintptr_t other, uintptr_t node)
{
    SCOPED_LOCK;
    graph_append_graph(graph, other, node);
}

void graph_updated(uintptr_t graph, uintptr_t node, uintptr_t donor)
{
    SCOPED_LOCK;
    graph_update(graph, node, donor);
}

void graph_node_enabled(uintptr_t graph, uintptr_t node, bool enabled)
{
    SCOPED_LOCK;
    graph_enable_node(graph, node, enabled);
}

void graph_node_renamed(uintptr_t graph, uintptr_t node, uintptr_t new_node)
{
    SCOPED_LOCK;
    graph_adopt_node(graph, node, new_node);
}

void graph_frees_on_replay(uintptr_t graph)
{
    SCOPED_LOCK;
    graph_free_on_launch(graph);
}

void graph_ended(uintptr_t graph)
{
    SCOPED_LOCK;
    graph_forget(graph);
    struct checked_graph *checked = graph ? checked_graph_of(graph) : NULL;
    if (checked)
        checked_graph_free(checked);
}

uintptr_t graph_holding(uintptr_t node)
{
    SCOPED_LOCK;
    return graph_of_node(node);
}
