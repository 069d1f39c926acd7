/* Tensors in PyTorch's pools, over the stand-in for its allocators. */
#include "tests/scenarios/api.h"
#include "tests/standins/torch/torch.h"

/* It has the name and the layout of PyTorch's elementwise kernels, which write their first pointer. */
KERNEL(add, "_ZN2at6native29vectorized_elementwise_kernelILi4EEEvi", 1024, {4, 8, 16});
#define add_arguments(out, in) ((void *[]){&(int){1}, &(long){0}, (float *[]){out, in}})

static float host[1024];

static cudaStream_t new_stream(void)
{
    static cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

static void wait_stream(cudaStream_t waiter, cudaStream_t awaited)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, awaited);
    cudaStreamWaitEvent(waiter, event, 0);
    cudaEventDestroy(event);
}

static float *zeros(size_t size)
{
    float *tensor = torch_empty(size);
    cudaMemsetAsync(tensor, 0, size, NULL);
    return tensor;
}

SCENARIO(tensor_is_overrun_by_a_copy)
{
    float *tensor = torch_empty(100); // allocated
    torch_empty(100);
    cudaMemcpy(tensor, host, fixed ? 100 : 104, cudaMemcpyHostToDevice); // error out-of-bounds size=100 pool=PyTorch
}

SCENARIO(tensor_of_pinned_memory_is_overrun_by_a_copy)
{
    float *staging = torch_empty_pinned(100);                                   // allocated
    cudaMemcpy(staging, zeros(512), fixed ? 100 : 104, cudaMemcpyDeviceToHost); // error out-of-bounds size=100
    torch_delete(staging);
}

SCENARIO(tensor_is_overrun_by_a_kernel)
{
    // options mode=strict
    float *tensor = torch_empty(512), *neighbour = zeros(512); // allocated
    LAUNCH(fill, 0, tensor, fixed ? 128 : 130);                // error out-of-bounds behind=0
    LAUNCH(add, 0, neighbour, tensor);
}

/* The site has been seen before, and the memory has a new owner before the host waits. */
SCENARIO(tensor_is_overrun_late_and_freed_at_once)
{
    // options mode=strict
    for (int step = 1; step < 400; step++) {
        float *tensor = torch_empty(100);
        LAUNCH(poke, 0, tensor, step == 37 && !fixed ? 26 : 24); // error out-of-bounds behind=4 count=1
        torch_delete(tensor);
    }
}

SCENARIO(tensor_is_overrun_late_and_never_freed)
{
    // options mode=strict
    float *tensor = torch_empty(100);
    for (int step = 1; step < 8; step++)
        LAUNCH(poke, 0, tensor, step == 7 && !fixed ? 25 : 24); // error out-of-bounds
    cudaDeviceSynchronize();
}

SCENARIO(tensor_is_downloaded_unwritten)
{
    torch_delete(zeros(400));
    float *tensor = fixed ? zeros(400) : torch_empty(400);
    cudaMemcpy(host, tensor, 400, cudaMemcpyDeviceToHost); // warning uninitialized-read reason=unwritten
}

SCENARIO(tensor_is_downloaded_beyond_what_a_kernel_wrote)
{
    // options mode=strict
    float *tensor = torch_empty(400);
    LAUNCH(fill, 0, tensor, fixed ? 100 : 50);
    cudaMemcpy(host, tensor + 50, 200, cudaMemcpyDeviceToHost); // warning uninitialized-read reason=poison
}

SCENARIO(tensor_is_stale)
{
    float *tensor = zeros(400);
    if (!fixed)
        torch_delete(tensor);   // freed
    LAUNCH(fill, 0, tensor, 1); // warning use-after-free
}

/* What freed memory holds does not matter, so its poison is no second finding. */
SCENARIO(tensor_is_downloaded_after_its_free)
{
    // options mode=strict
    float *tensor = torch_empty(400);
    LAUNCH(fill, 0, tensor, fixed ? 100 : 1);
    if (!fixed)
        torch_delete(tensor);                                 // freed
    cudaMemcpy(host, tensor + 8, 64, cudaMemcpyDeviceToHost); // error use-after-free reason=copy
}

SCENARIO(tensor_is_stale_and_would_have_a_new_owner)
{
    // options mode=strict
    float *tensor = zeros(400);
    if (!fixed)
        torch_delete(tensor); // freed
    zeros(400);
    LAUNCH(fill, 0, tensor, 1); // warning use-after-free
}

SCENARIO(tensors_that_are_withheld_do_not_show_in_the_figures)
{
    for (int i = 0; i < 300; i++)
        torch_delete(zeros(400));
    REQUIRE(torch_allocated_blocks() == 0);
}

SCENARIO(tensor_is_read_without_wait_stream)
{
    cudaStream_t side = new_stream();
    float *latent = zeros(400), *decoded = zeros(400);
    cudaDeviceSynchronize();
    LAUNCH(add, 0, latent, latent); // earlier
    if (fixed)
        wait_stream(side, 0);
    LAUNCH(add, side, decoded, latent); // warning stream-race reason=after-write
}

SCENARIO(tensor_is_shared_by_halves_and_by_readers)
{
    cudaStream_t side = new_stream();
    float *weights = zeros(400), *out = torch_empty(400);
    wait_stream(side, 0);
    LAUNCH(add, 0, out, weights);
    LAUNCH(add, side, out + 50, weights);
}

static void drop_while_in_use(bool records)
{
    cudaStream_t side = new_stream();
    float *weights = zeros(400), *parked = torch_empty_pinned(400);
    wait_stream(side, 0);
    cudaMemcpyAsync(parked, weights, 400, cudaMemcpyDeviceToHost, side);
    if (records)
        torch_record_stream(weights, side);
    torch_delete(weights);
}

SCENARIO(tensor_is_reused_without_record_stream)
{
    drop_while_in_use(fixed);
    LAUNCH(fill, 0, torch_empty(400), 1); // warning stream-race reason=reuse
}

SCENARIO(tensor_is_reused_without_record_stream_in_strict_mode)
{
    // options mode=strict
    drop_while_in_use(fixed);
    LAUNCH(fill, 0, torch_empty(400), 1); // warning stream-race reason=reuse
}

/* The graph's own tensor is freed during the capture, and used at each replay. */
SCENARIO(tensor_is_freed_under_a_graph)
{
    cudaStream_t stream = new_stream();
    float *workspace = zeros(400);
    cudaGraph_t graph;
    static cudaGraphExec_t executable;
    cudaDeviceSynchronize();
    torch_set_stream(stream);
    torch_use_private_pool(true);
    torch_delete(torch_empty(400));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    float *own = torch_empty(400);
    LAUNCH(add, stream, own, own);
    LAUNCH(add, stream, workspace, own);
    torch_delete(own);
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    torch_use_private_pool(false);
    torch_set_stream(NULL);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(executable, 0);
    if (!fixed)
        torch_delete(workspace); // freed
    zeros(400);
    cudaGraphLaunch(executable, 0); // error use-after-free reason=graph
}

SCENARIO(tensors_exhaust_their_pool)
{
    torch_set_memory_fraction(1.0 / 64);
    for (int i = 0; i < 10; i++) {
        float *features = torch_empty(3 << 20); // warning out-of-memory in_use=15728640 count=5
        if (fixed)
            torch_delete(features);
    }
}

SCENARIO(tensors_pile_up)
{
    float *weights = zeros(400), *window[8] = {0};
    for (int step = 0; step < 64; step++) {
        float *hidden = torch_empty(1 << 16); // advice growth step=65536 steps=64
        LAUNCH(add, 0, hidden, weights);
        if (fixed && window[step % 8])
            torch_delete(window[step % 8]);
        window[step % 8] = hidden;
    }
}

/* A constructor makes weights in a loop, which training then uses. */
SCENARIO(tensors_pile_up_before_the_last_loop)
{
    float *kept[32];
    for (int step = 0; step < 32; step++) {
        kept[step] = torch_empty(1 << 16); // advice growth
        LAUNCH(add, 0, kept[step], kept[step]);
    }
    for (int step = 0; step < 24; step++) {
        float *hidden = torch_empty(400);
        LAUNCH(add, 0, hidden, fixed ? kept[step] : hidden);
        torch_delete(hidden);
    }
}
