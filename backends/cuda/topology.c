/*
 * cuGraphExecUpdate gives each node of an executable graph the parameters of its partner in another
 * graph. The core pairs steps by their position, so partners must be listed at the same position.
 *
 * The driver first pairs the exit nodes, on which nothing depends, in the order of their creation.
 * It then pairs the dependencies of each pair in the order of their edges. So we walk depth-first
 * from each exit node along the same edges, and list a node once all its dependencies are listed.
 * That is also an order in which the nodes can run.
 */
#include "backends/cuda/topology.h"

#include "backends/cuda/driver.h"

#include <stdlib.h>

struct vertex {
    CUgraphNode node;
    CUgraphNode *dependencies;
    size_t count, visited; /* of the dependencies */
    struct vertex *came_from;
    bool has_dependents, was_reached;
};

struct walk {
    struct vertex *vertices; /* sorted by handle */
    size_t count;
};

static int by_handle(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct vertex *)a)->node,
              second = (uintptr_t)((const struct vertex *)b)->node;
    return (first > second) - (first < second);
}

static struct vertex *vertex_of(const struct walk *walk, CUgraphNode node)
{
    return bsearch(&(struct vertex){node}, walk->vertices, walk->count, sizeof *walk->vertices,
                   by_handle);
}

/* From CUDA 12.3 edges have data, and the older function may refuse to leave it out. */
static CUresult get_dependencies(CUgraphNode node, CUgraphNode *dependencies, uint64_t *edges,
                                 size_t *count)
{
    typedef CUresult getter(CUgraphNode, CUgraphNode *, void *, size_t *);
    CUresult result =
        DRIVER_AS(getter *, "cuGraphNodeGetDependencies_v2")(node, dependencies, edges, count);
    return result == CUDA_ERROR_NOT_FOUND
               ? DRIVER(cuGraphNodeGetDependencies)(node, dependencies, count)
               : result;
}

static bool read_edges(const struct walk *walk, struct vertex *vertex)
{
    if (get_dependencies(vertex->node, NULL, NULL, &vertex->count) != CUDA_SUCCESS)
        return false;
    if (!vertex->count)
        return true;
    uint64_t *edges = calloc(vertex->count, sizeof *edges);
    vertex->dependencies = calloc(vertex->count, sizeof(CUgraphNode));
    bool is_read =
        edges && vertex->dependencies &&
        get_dependencies(vertex->node, vertex->dependencies, edges, &vertex->count) == CUDA_SUCCESS;
    free(edges);
    for (size_t i = 0; is_read && i < vertex->count; i++) {
        struct vertex *dependency = vertex_of(walk, vertex->dependencies[i]);
        if (!dependency)
            return false;
        dependency->has_dependents = true;
    }
    return is_read;
}

/* Without recursion, since a captured stream is one long chain. Returns the list's new end. */
static CUgraphNode *list_from(const struct walk *walk, struct vertex *vertex, CUgraphNode *end)
{
    while (vertex) {
        if (vertex->visited == vertex->count) {
            *end++ = vertex->node;
            vertex = vertex->came_from;
            continue;
        }
        struct vertex *next = vertex_of(walk, vertex->dependencies[vertex->visited++]);
        if (!next->was_reached) {
            next->was_reached = true;
            next->came_from = vertex;
            vertex = next;
        }
    }
    return end;
}

static bool list_all(const struct walk *walk, const CUgraphNode *nodes, CUgraphNode *list)
{
    for (size_t i = 0; i < walk->count; i++)
        walk->vertices[i].node = nodes[i];
    qsort(walk->vertices, walk->count, sizeof *walk->vertices, by_handle);
    bool is_read = true;
    for (size_t i = 0; is_read && i < walk->count; i++)
        is_read = read_edges(walk, &walk->vertices[i]);
    for (size_t i = 0; is_read && i < walk->count; i++) {
        struct vertex *vertex = vertex_of(walk, nodes[i]);
        if (!vertex->has_dependents)
            list = list_from(walk, vertex, list);
    }
    for (size_t i = 0; i < walk->count; i++)
        free(walk->vertices[i].dependencies);
    return is_read;
}

CUgraphNode *cuda_nodes_by_edges(CUgraph graph, size_t *count)
{
    if (DRIVER(cuGraphGetNodes)(graph, NULL, count) != CUDA_SUCCESS)
        return NULL;
    struct walk walk = {calloc(*count + 1, sizeof *walk.vertices), *count};
    CUgraphNode *nodes = calloc(*count + 1, sizeof(CUgraphNode));
    CUgraphNode *list = calloc(*count + 1, sizeof(CUgraphNode));
    if (!walk.vertices || !nodes || !list ||
        (*count && DRIVER(cuGraphGetNodes)(graph, nodes, count) != CUDA_SUCCESS) ||
        !list_all(&walk, nodes, list)) {
        free(list);
        list = NULL;
    }
    free(nodes);
    free(walk.vertices);
    return list;
}
