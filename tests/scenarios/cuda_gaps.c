/* Does over the stand-in what spacesan cannot check: PROGRAM WHAT [stops-short]. */
#include "tests/scenarios/api.h"

#include <cuda.h>
#include <dlfcn.h>

typedef CUresult future_copy(long, long, long, long, long, long, long, void *, const void *, size_t);
future_copy cuMemcpyOfTheFuture;

static bool stops_short;
static float *device;

static void copy_through(future_copy *copy)
{
    char from[] = "carried", to[sizeof from] = "";
    REQUIRE(stops_short || (copy(0, 0, 0, 0, 0, 0, 0, to, from, sizeof from) == CUDA_SUCCESS && !strcmp(to, from)));
}

static void use_a_forgotten_block(void)
{
    float *blocks[3];
    for (int i = 0; i < 3; i++)
        cudaMalloc(OUT(blocks[i]), 1024);
    for (int i = 0; i < 3; i++)
        cudaFree(blocks[i]);
    static float *successor;
    if (stops_short)
        cudaMalloc(OUT(successor), 3072);
    LAUNCH(fill, NULL, blocks[1], 0);
}

static void use_too_many_streams(void)
{
    static cudaStream_t streams[300];
    for (int i = 0; i < 300; i++) {
        cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
        cudaMemsetAsync(device, 0, i ? 4 : 1024, streams[i]);
    }
    if (stops_short)
        cudaDeviceSynchronize();
    LAUNCH(fill, streams[299], device, 1);
}

static void free_after_spacesan_gave_up(void)
{
    void *pinned, *pooled, *later, *function;
    cudaHostAlloc(&pinned, 100, 0);
    cudaMallocAsync(&pooled, 100, NULL);
    setenv("STANDIN_NAMELESS", "1", 1);
    cuGetProcAddress("cuMemAlloc", &function, 12000, 0, NULL);
    cudaMalloc(&later, 100);
    REQUIRE(cudaFree(device) == cudaSuccess && cudaFree(later) == cudaSuccess);
    REQUIRE(cudaFreeHost(pinned) == cudaSuccess && cudaFreeAsync(pooled, NULL) == cudaSuccess);
}

static void instantiate_a_conditional_node(void)
{
#if CUDA_VERSION >= 12030
    static CUgraph graph;
    static CUgraphExec executable;
    CUgraphNodeParams node = {stops_short ? CU_GRAPH_NODE_TYPE_EMPTY : CU_GRAPH_NODE_TYPE_CONDITIONAL};
    cuGraphCreate(&graph, 0);
    cuGraphAddNode_v2(&(CUgraphNode){NULL}, graph, NULL, NULL, 0, &node);
    cuGraphInstantiateWithFlags(&executable, graph, 0);
#else
    exit(SKIPPED);
#endif
}

int main(int argc, char **argv)
{
    void *function = NULL;
    stops_short = argc > 2;
    cudaSetDevice(0);
    cudaMalloc(OUT(device), 1024);
    if (strcmp(argv[1], "resolved") == 0) {
        cuGetProcAddress("cuMemcpyOfTheFuture", &function, 13090, 0, NULL);
        copy_through(function);
    } else if (strcmp(argv[1], "looked-up") == 0) {
        copy_through(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyOfTheFuture"));
    } else if (strcmp(argv[1], "linked") == 0) {
        copy_through(cuMemcpyOfTheFuture);
    } else if (strcmp(argv[1], "history") == 0) {
        use_a_forgotten_block();
    } else if (strcmp(argv[1], "gives-up") == 0) {
        free_after_spacesan_gave_up();
    } else if (strcmp(argv[1], "conditional") == 0) {
        instantiate_a_conditional_node();
    } else {
        use_too_many_streams();
    }
}
