/* Times single CUDA calls. */
#include "tests/bench/worker.h"

#include <thread>

enum { SMALL = 4096, LARGE = 256 << 20, NODES = 10000, THREADS = 8, LAUNCHES = 1000 };

/* As a functor is: a few pointers among many numbers. */
struct Functor {
    float *arrays[8];
    double factors[504];
};

static __global__ void touch(float *out, float value, int count)
{
    if (count < 0)
        *out = value;
}

static __global__ void apply(Functor functor)
{
    if (functor.factors[0] < 0)
        *functor.arrays[0] = 1;
}

static cudaGraphExec_t make_graph(cudaStream_t stream, float *device)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < NODES; i++)
        touch<<<1, 32, 0, stream>>>(device, 1, 0);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    cudaGraphDestroy(graph);
    return ready;
}

static void launch_from_threads(const cudaStream_t *streams, float *device)
{
    std::thread threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = std::thread([=] {
            for (int launch = 0; launch < LAUNCHES; launch++)
                touch<<<1, 32, 0, streams[i]>>>(device, 1, 0);
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

/* Keeps the GPU busy for a millisecond, as another process would. */
static __global__ void spin()
{
    for (long long start = clock64(); clock64() - start < 2000000;)
        continue;
}

int main(int argc, char **)
{
    while (argc > 1)
        spin<<<1, 32>>>();
    static float *device, *large, *pinned;
    static cudaStream_t streams[THREADS], &stream = streams[0];
    static Functor functor;
    cudaMalloc(&device, SMALL);
    cudaMalloc(&large, LARGE);
    cudaMallocHost(&pinned, LARGE);
    cudaMemset(device, 0, SMALL);
    for (cudaStream_t &each : streams)
        cudaStreamCreate(&each);
    for (int i = 0; i < 504; i++) {
        functor.arrays[i % 8] = device + i % 8;
        functor.factors[i] = 1.0 / (i + 1);
    }
    for (size_t i = 0; i < LARGE / sizeof *pinned; i++)
        pinned[i] = i;
    static cudaGraphExec_t graph = make_graph(stream, device);
    static void *block;

    return serve({
        {"launch", {2000, [] { touch<<<1, 32, 0, stream>>>(device, 1, 0); }}},
        {"launch-struct", {2000, [] { apply<<<1, 32, 0, stream>>>(functor); }}},
        {"small-copy",
         {2000, [] { cudaMemcpyAsync(device, pinned, SMALL, cudaMemcpyHostToDevice, stream); }}},
        {"large-copy", {8, [] { cudaMemcpy(large, pinned, LARGE, cudaMemcpyHostToDevice); }}},
        {"malloc", {500, [] { cudaMalloc(&block, 1024), cudaFree(block); }}},
        {"malloc-async",
         {2000, [] { cudaMallocAsync(&block, 1024, stream), cudaFreeAsync(block, stream); }}},
        {"malloc-used",
         {500,
          [] {
              cudaMalloc(&block, 1024), touch<<<1, 32>>>((float *)block, 1, 0), cudaFree(block);
          }}},
        {"malloc-async-used",
         {2000,
          [] {
              cudaMallocAsync(&block, 1024, stream);
              touch<<<1, 32, 0, stream>>>((float *)block, 1, 0);
              cudaFreeAsync(block, stream);
          }}},
        {"graph", {1, [] { cudaGraphLaunch(graph, stream); }}},
        {"threads", {1, [] { launch_from_threads(streams, device); }, THREADS * LAUNCHES}},
    });
}
