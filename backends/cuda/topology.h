/* Lists a graph's nodes in the order in which an update pairs them with another graph's. */
#pragma once

#include "backends/cuda/driver.h"

/* The list is to be freed. NULL if the graph cannot be read. */
CUgraphNode *cuda_nodes_by_edges(CUgraph graph, size_t *count);
