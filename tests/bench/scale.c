/* The works that scale.py runs over the idle driver. */
#include "tests/bench/idle.h"
#include "tests/bench/turns.h"

#include <cuda.h>
#include <pthread.h>
#include <unistd.h>

static void *make_block(void)
{
    CUdeviceptr block = 0;
    cuMemAlloc(&block, 1024);
    return (void *)block;
}

static void free_block(void *block)
{
    cuMemFree((CUdeviceptr)block);
}

static void launch_with(long kernel, void *argument, size_t size)
{
    CUfunction function = (CUfunction)(kernel * IDLE_KERNEL_STEP + size);
    cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, &argument, NULL);
}

static void launch(long turn)
{
    launch_with(0, some_block(turn), sizeof *live);
}

static void launch_struct(long turn)
{
    static void *functor[512];
    for (int i = 0; i < 8; i++)
        functor[i] = *some_block(turn);
    launch_with(0, functor, sizeof functor);
}

static void copy(long turn)
{
    CUdeviceptr block = (CUdeviceptr)*some_block(turn);
    cuMemcpyDtoDAsync(block, block + 512, 64, NULL);
}

static void allocate(long turn)
{
    free_block(*some_block(turn));
    *some_block(turn) = make_block();
}

static void mixed(long turn)
{
    allocate(turn);
    launch(turn);
    copy(turn);
}

static void tensor(long turn)
{
    idle_tensor_delete(*some_block(turn));
    *some_block(turn) = idle_tensor_new();
}

static void tensor_in_use(long turn)
{
    tensor(turn);
    launch(turn);
}

static void kernels(long turn)
{
    for (int i = 0; i < 10; i++)
        launch_with(turn, some_block(turn), sizeof *live);
}

static void streams(long turn)
{
    CUstream stream;
    CUevent event;
    cuStreamCreate(&stream, 0);
    cuEventCreate(&event, 0);
    cuEventRecord(event, stream);
    cuStreamSynchronize(stream);
    cuEventDestroy(event);
    cuStreamDestroy(stream);
}

static void *launch_in_thread(void *unused)
{
    launch(0);
    return NULL;
}

static void threads(long turn)
{
    pthread_t all[512];
    for (int i = 0; i < 512; i++)
        pthread_create(&all[i], NULL, launch_in_thread, NULL);
    for (int i = 0; i < 512; i++)
        pthread_join(all[i], NULL);
}

static void *launch_and_stay(void *has_launched)
{
    void *block = make_block();
    for (int i = 0; i < 10; i++)
        launch_with(0, &block, sizeof block);
    pthread_barrier_wait(has_launched);
    pause();
    return block;
}

/* Each thread still holds its block at exit, so the search for held blocks has to visit them all.
 */
static void live_threads(long turn)
{
    static pthread_barrier_t has_launched;
    pthread_t thread;
    if (turn == 0)
        pthread_barrier_init(&has_launched, NULL, 2);
    pthread_create(&thread, NULL, launch_and_stay, &has_launched);
    pthread_barrier_wait(&has_launched);
}

/* Each bit of the path chooses one of two calls, so no two paths give the same stack. */
static void descend(long path, void (*work)(long))
{
    if (path == 0)
        work(0);
    else if (path & 1) /* NOLINT: the two return to different places */
        descend(path / 2, work);
    else
        descend(path >> 1, work);
}

static void stacks(long turn)
{
    descend(turn, mixed);
}

static void leak(long turn)
{
    make_block();
}

static void leaking_sites(long turn)
{
    descend(turn, leak);
}

#define ON_BLOCKS(work)                     \
    {                                       \
#work, work, make_block, free_block \
    }
#define ON_TENSORS(work)                                 \
    {                                                    \
#work, work, idle_tensor_new, idle_tensor_delete \
    }

int main(int argc, char **argv)
{
    static const struct work works[] = {
        ON_BLOCKS(launch),         ON_BLOCKS(launch_struct),
        ON_BLOCKS(copy),           ON_BLOCKS(allocate),
        ON_BLOCKS(mixed),          ON_BLOCKS(kernels),
        ON_BLOCKS(streams),        ON_BLOCKS(threads),
        ON_BLOCKS(live_threads),   ON_BLOCKS(stacks),
        ON_BLOCKS(leaking_sites),  ON_TENSORS(tensor),
        ON_TENSORS(tensor_in_use), {0},
    };
    return take_turns(works, argc, argv);
}
