/* Leaks, and memory that only looks like one. */
#include "tests/scenarios/api.h"

SCENARIO(leak_in_every_step)
{
    for (int step = 0; step < 50; step++) {
        float *counter;
        cudaMalloc(OUT(counter), 404); // error leak count=50 bytes=20200 growth_steps=49
        LAUNCH(fill, 0, counter, 101);
        cudaDeviceSynchronize();
        if (fixed)
            cudaFree(counter);
    }
}

SCENARIO(leak_that_a_kernel_was_given_last)
{
    float *output;
    cudaMalloc(OUT(output), 4 << 20); // error leak
    for (int i = 0; i < 100; i++)
        LAUNCH(fill, 0, output, 1);
    cudaDeviceSynchronize();
    if (fixed)
        cudaFree(output);
}

SCENARIO(global_holds_only_the_last_block)
{
    static void *volatile latest;
    for (int step = 0; step < 8; step++) {
        void *block;
        if (fixed)
            cudaFree(latest);
        cudaMalloc(&block, 1000); // error leak count=7
        latest = block;
    }
}

struct node {
    struct node *next;
    void *block;
};
struct node *pool_of_blocks;

SCENARIO(global_list_holds_its_blocks)
{
    for (int i = 0; i < 100; i++) {
        struct node *node = (struct node *)malloc(sizeof *node);
        cudaMalloc(&node->block, 256); // note held-at-exit count=100 global=pool_of_blocks
        node->next = pool_of_blocks;
        pool_of_blocks = node;
    }
}

void **volatile solver_state;

SCENARIO(global_holds_a_block_far_inside_an_object)
{
    solver_state = (void **)calloc(500, sizeof(void *));
    cudaMalloc(&solver_state[499], 3003); // error leak bytes=3003
    if (!fixed)
        solver_state[499] = NULL;
}

#ifdef HAS_CUDA_API

SCENARIO(leak_of_pinned_memory)
{
    void *staging;
    cudaHostAlloc(&staging, 7007, 0); // error leak bytes=7007 space=pinned
    if (fixed)
        cudaFreeHost(staging);
}

SCENARIO(leak_of_a_registration)
{
    void *host = aligned_alloc(65536, 65536);
    cudaHostRegister(host, 65536, 0); // error leak space=pinned
    if (fixed)
        cudaHostUnregister(host);
}

SCENARIO(leak_of_stream_ordered_memory)
{
    void *block;
    cudaMallocAsync(&block, 1234, 0); // error leak bytes=1234 space=device
    if (fixed)
        cudaFreeAsync(block, 0);
    cudaDeviceSynchronize();
}

SCENARIO(global_points_into_the_object_that_holds_a_block)
{
    static size_t *volatile cursor;
    size_t *rows = (size_t *)calloc(2048, sizeof *rows);
    cudaMalloc(OUT(rows[10]), 1234); // error leak bytes=1234
    cursor = fixed ? &rows[1000] : NULL;
    REQUIRE(cursor || !fixed);
}

void ***volatile reusers;

/* These objects get memory that the runtime has freed, with its old pointers in it and to it. */
SCENARIO(blocks_held_in_memory_that_the_runtime_had)
{
    enum { COUNT = 2000 };
    reusers = (void ***)calloc(COUNT, sizeof *reusers);
    for (int i = 0; i < COUNT; i++) {
        cudaStream_t stream;
        size_t words = 3 + i * 7 % 120;
        float *passing;
        if (i % 100 == 0) {
            cudaStreamCreateWithFlags(&stream, 0);
            cudaMalloc(OUT(passing), 400);
            LAUNCH(fill, stream, passing, 100);
            cudaStreamSynchronize(stream);
            cudaStreamDestroy(stream);
            cudaFree(passing);
        }
        reusers[i] = (void **)malloc(words * sizeof(void *));
        cudaMalloc(&reusers[i][words - 1], 256); // note held-at-exit count=2000
    }
}

SCENARIO(leak_hidden_by_a_reset)
{
    void *values;
    cudaMallocManaged(&values, 12012, cudaMemAttachGlobal); // error leak reason=reset space=managed
    if (fixed)
        cudaFree(values);
    cudaDeviceReset();
}

#ifndef __HIPCC__ /* which lets a callback free, and hangs in a late destructor */

/* Like a static vector: its destructor runs after the runtime has shut down. */
static void **late_blocks;

static void free_late_blocks(void)
{
    if (late_blocks)
        cudaFree(late_blocks[0]);
    free(late_blocks);
    late_blocks = NULL;
}

__attribute__((constructor)) static void register_late_destructor(void)
{
    atexit(free_late_blocks);
}

SCENARIO(freed_by_a_late_destructor)
{
    late_blocks = (void **)malloc(sizeof(void *));
    cudaMalloc(&late_blocks[0], 1000);
}

static void release_staging(void *block)
{
    cudaFreeHost(block);
}

SCENARIO(free_that_fails_in_a_callback)
{
    void *staging;
    cudaHostAlloc(&staging, 7007, 0); // error leak bytes=7007
    if (!fixed)
        cudaLaunchHostFunc(0, release_staging, staging);
    cudaDeviceSynchronize();
    if (fixed)
        cudaFreeHost(staging);
}

#endif

SCENARIO(event_leaked_in_every_step)
{
    for (int step = 0; step < 3; step++) {
        cudaEvent_t done;
        cudaEventCreate(&done); // error resource-leak count=3 type=event
        if (fixed)
            cudaEventDestroy(done);
    }
}

/* nvcc expands macros before it compiles, which gives each call a column of its own. */
#ifndef __NVCC__
#define UNROLLED(call, array) call(array), call((array) + 1), call((array) + 2)

SCENARIO(event_leaked_in_every_unrolled_step)
{
    cudaEvent_t events[3];
    UNROLLED(cudaEventCreate, events); // error resource-leak count=3 type=event
    for (int step = 0; fixed && step < 3; step++)
        cudaEventDestroy(events[step]);
}
#endif

SCENARIO(one_stream_left_over)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, 0); // note resource-leak type=stream
    if (fixed)
        cudaStreamDestroy(stream);
}

cudaStream_t global_streams[4];

SCENARIO(streams_held_by_a_global)
{
    for (int i = 0; i < 4; i++)
        cudaStreamCreateWithFlags(&global_streams[i], 0); // note held-at-exit global=global_streams
}

SCENARIO(arrays_and_textures_leaked)
{
    struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    struct cudaResourceDesc viewed;
    struct cudaTextureDesc sampling;
    memset(&viewed, 0, sizeof viewed);
    memset(&sampling, 0, sizeof sampling);
    for (int i = 0; i < 2; i++) {
        cudaArray_t array;
        cudaTextureObject_t texture;
        cudaMallocArray(&array, &format, 16, 16, 0); // error resource-leak bytes=2048
        viewed.res.array.array = array;
        cudaCreateTextureObject(&texture, &viewed, &sampling, NULL); // error resource-leak count=2
        if (fixed) {
            cudaDestroyTextureObject(texture);
            cudaFreeArray(array);
        }
    }
}

#endif
