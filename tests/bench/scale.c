/* scale WORK COUNT [LIVE BLOCKS]: prints nanoseconds a turn, and the KiB that are resident then. */
#include "core/base/clock.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CUdeviceptr *live;
static long live_count = 1;

static CUdeviceptr *some_block(long turn)
{
    return &live[turn * 7919 % live_count];
}

static void launch_with(void *argument, size_t size)
{
    cuLaunchKernel((CUfunction)size, 1, 1, 1, 1, 1, 1, 0, NULL, &argument, NULL);
}

static void launch(long turn)
{
    launch_with(some_block(turn), sizeof *live);
}

static void launch_struct(long turn)
{
    static CUdeviceptr functor[512];
    for (int i = 0; i < 8; i++)
        functor[i] = *some_block(turn);
    launch_with(functor, sizeof functor);
}

static void copy(long turn)
{
    cuMemcpyDtoDAsync(*some_block(turn), *some_block(turn) + 512, 64, NULL);
}

static void allocate(long turn)
{
    cuMemFree(*some_block(turn));
    cuMemAlloc(some_block(turn), 1024);
}

static void mixed(long turn)
{
    allocate(turn);
    launch(turn);
    copy(turn);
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

/* Each bit of the turn chooses one of two calls, so no two turns have the same stack. */
static void stacks(long turn)
{
    if (turn == 0)
        mixed(0);
    else if (turn & 1) /* NOLINT: the two return to different places */
        stacks(turn / 2);
    else
        stacks(turn >> 1);
}

static long resident(void)
{
    char line[100] = "";
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && strncmp(line, "RssAnon:", 8) != 0)
        continue;
    fclose(status);
    return strtol(line + 8, NULL, 10);
}

int main(int argc, char **argv)
{
#define WORK(name) strcmp(argv[1], #name) == 0 ? name:
    void (*work)(long) = WORK(launch) WORK(launch_struct) WORK(copy) WORK(allocate) WORK(streams)
        WORK(threads) WORK(stacks) mixed;
    long count = strtol(argv[2], NULL, 10);
    live_count = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    live = calloc(live_count, sizeof *live);
    for (long i = 0; i < live_count; i++)
        cuMemAlloc(&live[i], 1024);
    uint64_t start = clock_nanoseconds();
    for (long turn = 0; turn < count; turn++)
        work(turn);
    printf("%lu %ld\n", (clock_nanoseconds() - start) / (count ? count : 1), resident());
    for (long i = 0; i < live_count; i++)
        cuMemFree(live[i]);
}
