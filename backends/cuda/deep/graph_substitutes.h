/* Gives executable graphs checked kernels. Call these without any lock; outside deep mode they do
 * nothing. */
#pragma once

#include "backends/cuda/deep/substitutes.h"

/* Completes a launch, as cuda_describe_launch does. */
typedef void launch_describer(struct launch *launch, void *const *extra);

/* A change of an executable graph that is under way. It begins zeroed, but for the first two
 * members. */
struct graph_change {
    struct call *call;
    launch_describer *describe;
    struct checked_graph *checks;
    struct swapped_node *swapped;
};

/*
 * Before the driver reads the graph, into the executable or with NULL into a new one. The holder is
 * the only node of the executable that is to change, or NULL. Until graph_change_restore, the graph
 * has checked kernels. Says whether it has any.
 */
bool graph_change_begin(struct graph_change *change, CUgraphExec executable, CUgraph graph,
                        CUgraphNode holder);
/* The same for one kernel node. If it says so, the parameters have been changed to the
 * substitute's. */
bool graph_change_begin_node(struct graph_change *change, CUgraphExec executable, CUgraphNode node,
                             CUDA_KERNEL_NODE_PARAMS_v2 *parameters, struct substitute *substitute);
/* Gives the graph its own kernels back. If the driver has refused the others, they will not count.
 */
void graph_change_restore(struct graph_change *change, bool was_refused);
/* The executable is NULL if the change has failed. The node is as the holder above. */
void graph_change_end(struct graph_change *change, CUgraphExec executable, CUgraphNode node);

/* Before a replay: has the stream give the graph's kernels the allocations of this moment. */
void graph_substitutes_replaying(const struct call *call, CUgraphExec executable);
