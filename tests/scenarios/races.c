/* Work on several streams, with and without something that orders it. */
#include "tests/scenarios/api.h"

#include <pthread.h>
#include <time.h>

static cudaStream_t first, second;
static cudaEvent_t event;
static float *pinned, *device;

static void set_up(unsigned stream_flags)
{
    cudaStreamCreateWithFlags(&first, stream_flags);
    cudaStreamCreateWithFlags(&second, stream_flags);
    cudaEventCreate(&event);
    cudaHostAlloc(OUT(pinned), 1024, 0);
    cudaMalloc(OUT(device), 1024);
}

#define UPLOAD(stream) cudaMemcpyAsync(device, pinned, 1024, cudaMemcpyHostToDevice, stream)

SCENARIO(kernel_does_not_wait_for_its_upload)
{
    set_up(cudaStreamNonBlocking);
    UPLOAD(first); // earlier
    cudaEventRecord(event, first);
    if (fixed)
        cudaStreamWaitEvent(second, event, 0);
    LAUNCH(fill, second, device, 1); // warning stream-race reason=launch
    cudaDeviceSynchronize();
}

SCENARIO(event_is_recorded_too_early)
{
    set_up(cudaStreamNonBlocking);
    if (!fixed)
        cudaEventRecord(event, first);
    LAUNCH(fill, first, device, 1); // earlier
    if (fixed)
        cudaEventRecord(event, first);
    cudaEventSynchronize(event);
    UPLOAD(second); // warning stream-race reason=copy
    cudaDeviceSynchronize();
}

SCENARIO(legacy_stream_orders_only_blocking_streams)
{
    set_up(fixed ? 0 : cudaStreamNonBlocking);
    UPLOAD(first);
    LAUNCH(fill, 0, device, 1); // warning stream-race
    cudaDeviceSynchronize();
}

SCENARIO(per_thread_stream_orders_no_other)
{
    set_up(0);
    UPLOAD(first);
    if (fixed)
        cudaStreamSynchronize(first);
    LAUNCH(fill, cudaStreamPerThread, device, 1); // warning stream-race
    cudaDeviceSynchronize();
}

SCENARIO(streams_work_on_halves)
{
    set_up(cudaStreamNonBlocking);
    for (int half = 0; half < 2; half++) {
        cudaStream_t stream = half ? second : first;
        cudaMemcpyAsync(device + 128 * half, pinned, 512, cudaMemcpyHostToDevice, stream);
        LAUNCH(fill, stream, device + 128 * half, 128);
    }
    cudaDeviceSynchronize();
}

static void *work_on_own_stream(void *slot)
{
    cudaStream_t *stream = (cudaStream_t *)slot;
    REQUIRE(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking) == cudaSuccess);
    for (int turn = 0; turn < 100; turn++) {
        float *block;
        REQUIRE(cudaMalloc(OUT(block), 1000) == cudaSuccess);
        LAUNCH(fill, *stream, block, 1);
        REQUIRE(cudaStreamSynchronize(*stream) == cudaSuccess);
        REQUIRE(cudaFree(block) == cudaSuccess);
    }
    return NULL;
}

/* In strict mode, each thread's wait reads back the red zones of the others' blocks too. */
SCENARIO(threads_allocate_launch_and_free_at_once)
{
    enum { THREADS = 8 };
    pthread_t threads[THREADS];
    cudaStream_t streams[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work_on_own_stream, &streams[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    /* HIP can hang if a stream is destroyed while another stream launches its first kernel. */
    for (int i = 0; i < THREADS; i++)
        cudaStreamDestroy(streams[i]);
}

static bool has_stopped;

/* Pinned blocks have no guard pages, so the runtime soon gives their addresses out again. */
static void turn_a_block_over(void)
{
    void *block;
    REQUIRE(cudaHostAlloc(&block, 4096, 0) == cudaSuccess);
    REQUIRE(cudaFreeHost(block) == cudaSuccess);
}

/* In NVIDIA's driver this loop can starve the other thread for minutes, so it gives up in time. */
static void *turn_blocks_over(void *unused)
{
    enum { MOST_SECONDS = 10 };
    time_t end = time(NULL) + MOST_SECONDS;
    while (!__atomic_load_n(&has_stopped, __ATOMIC_RELAXED) && time(NULL) < end)
        turn_a_block_over();
    return unused;
}

static void beside_a_thread_that_frees(void (*work)(void), int times)
{
    pthread_t thread;
    turn_a_block_over();
    pthread_create(&thread, NULL, turn_blocks_over, NULL);
    while (times--)
        work();
    __atomic_store_n(&has_stopped, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
}

static void capture_nothing(void)
{
    cudaGraph_t graph;
    REQUIRE(cudaStreamBeginCapture(first, cudaStreamCaptureModeRelaxed) == cudaSuccess);
    REQUIRE(cudaStreamEndCapture(first, &graph) == cudaSuccess);
    cudaGraphDestroy(graph);
}

static void use_and_reset_the_second_gpu(void)
{
    cudaSetDevice(1);
    for (int i = 0; i < 400; i++)
        turn_a_block_over();
    REQUIRE(cudaDeviceReset() == cudaSuccess);
}

SCENARIO(one_thread_captures_while_another_frees)
{
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    beside_a_thread_that_frees(capture_nothing, 5000);
    cudaStreamDestroy(first);
}

SCENARIO(one_of_two_gpus_is_reset_while_another_frees)
{
    skip_without_two_gpus();
    beside_a_thread_that_frees(use_and_reset_the_second_gpu, 25);
}

SCENARIO(order_passes_through_a_third_stream)
{
    set_up(cudaStreamNonBlocking);
    UPLOAD(first);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(cudaStreamPerThread, event, 0);
    cudaEventRecord(event, cudaStreamPerThread);
    cudaStreamWaitEvent(second, event, 0);
    LAUNCH(fill, second, device, 1);
    cudaDeviceSynchronize();
}

SCENARIO(stream_ordered_memory_is_used_too_early)
{
    float *block;
    set_up(cudaStreamNonBlocking);
    cudaMallocAsync(OUT(block), 1000, first); // earlier
    if (fixed)
        cudaStreamSynchronize(first);
    LAUNCH(fill, second, block, 0); // warning stream-race reason=allocation
    cudaDeviceSynchronize();
    cudaFreeAsync(block, first);
}

SCENARIO(stream_ordered_memory_is_freed_too_early)
{
    float *block;
    set_up(cudaStreamNonBlocking);
    cudaMallocAsync(OUT(block), 1000, first);
    cudaStreamSynchronize(first);
    LAUNCH(fill, second, block, 0);               // earlier
    cudaFreeAsync(block, fixed ? second : first); // warning stream-race reason=free
    cudaDeviceSynchronize();
}

SCENARIO(stream_ordered_memory_has_red_zones)
{
    // options mode=strict
    float *block;
    set_up(0);
    cudaMallocAsync(OUT(block), 1024, first);
    LAUNCH(poke, first, block, fixed ? 255 : 256); // error out-of-bounds
    cudaFreeAsync(block, first);
    cudaStreamSynchronize(first);
}

SCENARIO(staging_buffer_is_refilled_too_early)
{
    // options mode=strict
    set_up(0);
    for (int step = 0; step < 3; step++) {
        pinned[200] = (float)step;
        UPLOAD(first); // warning stream-race reason=changed count=2
        if (fixed)
            cudaStreamSynchronize(first);
    }
    cudaStreamSynchronize(first);
}

SCENARIO(staging_buffer_is_refilled_by_the_stream_itself)
{
    set_up(0);
    UPLOAD(first);
    LAUNCH(fill, first, device, 256);
    cudaMemcpyAsync(pinned, device, 1024, cudaMemcpyDeviceToHost, first);
    UPLOAD(first);
    LAUNCH(poke, first, pinned, 1);
    cudaStreamSynchronize(first);
}

SCENARIO(legacy_memset_returns_before_it_is_over)
{
    set_up(fixed ? 0 : cudaStreamNonBlocking);
    cudaMemset(device, 0, 1024);    // earlier
    LAUNCH(fill, first, device, 1); // warning stream-race reason=launch
    cudaDeviceSynchronize();
}

SCENARIO(legacy_copy_between_gpus_orders_both)
{
    skip_without_two_gpus();
    float *remote;
    set_up(cudaStreamNonBlocking);
    cudaMemset(device, 0, 1024);
    cudaSetDevice(1);
    cudaMalloc(OUT(remote), 1024);
    LAUNCH(fill, 0, remote, 1);
    cudaSetDevice(0);
    cudaMemcpyPeer(remote, 1, device, 0, 1024);
    cudaSetDevice(1);
    LAUNCH(fill, 0, remote, 1);
    cudaDeviceSynchronize();
    cudaFree(remote);
}

SCENARIO(race_among_a_hundred_busy_streams)
{
    static cudaStream_t streams[100];
    set_up(cudaStreamNonBlocking);
    UPLOAD(first); // earlier
    for (int i = 0; i < 100; i++) {
        cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
        cudaEventRecord(event, streams[i]);
    }
    LAUNCH(fill, fixed ? first : second, device, 1); // warning stream-race
    cudaDeviceSynchronize();
    for (int i = 0; i < 100; i++)
        cudaStreamDestroy(streams[i]);
}
