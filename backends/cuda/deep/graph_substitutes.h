/*
 * Gives executable graphs checked kernels. A call that changes an executable graph goes between
 * graph_change_begin and graph_change_restore, and graph_change_end comes last. Call these without
 * any lock. Outside deep mode they do nothing.
 */
#pragma once

#include "backends/cuda/deep/substitutes.h"

/* Completes a launch, as cuda_describe_launch does. */
typedef void launch_describer(struct launch *launch, void *const *extra);

/* A change of an executable graph that is under way. The caller sets only `call` and `describe`. */
struct graph_change {
    struct call *call;
    launch_describer *describe;
    struct checked_graph *checks;
    struct swapped_node *swapped;
};

/*
 * Puts checked kernels into the graph, which the driver is about to copy into the executable, or
 * with NULL into a new one. The holder is the only node of the executable that is to change, or
 * NULL. Returns whether any kernel was replaced.
 */
bool graph_change_begin(struct graph_change *change, CUgraphExec executable, CUgraph graph,
                        CUgraphNode holder);
/* The same for one kernel node. If it returns true, the parameters are now the substitute's. */
bool graph_change_begin_node(struct graph_change *change, CUgraphExec executable, CUgraphNode node,
                             CUDA_KERNEL_NODE_PARAMS_v2 *parameters, struct substitute *substitute);
/* Gives the graph its own kernels back. Those that the driver has refused count as unchecked. */
void graph_change_restore(struct graph_change *change, bool was_refused);
/* The executable is NULL if the change has failed. The node is NULL unless only it has changed. */
void graph_change_end(struct graph_change *change, CUgraphExec executable, CUgraphNode node);

/* Call it before a replay. It enqueues a copy that points the kernels to a current table. */
void graph_substitutes_replaying(const struct call *call, CUgraphExec executable);
