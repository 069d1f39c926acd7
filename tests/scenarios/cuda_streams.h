/* Two streams that use one block, for the scenarios on what orders work. */
#pragma once

#include "tests/scenarios/api.h"

static cudaStream_t first, second;
static float *pinned, *device;

static void set_up(unsigned stream_flags)
{
    cudaStreamCreateWithFlags(&first, stream_flags);
    cudaStreamCreateWithFlags(&second, stream_flags);
    cudaHostAlloc(OUT(pinned), 1024, 0);
    cudaMalloc(OUT(device), 1024);
}

#define UPLOAD(stream) cudaMemcpyAsync(device, pinned, 1024, cudaMemcpyHostToDevice, stream)

/*
 * The first stream uploads the block, and a kernel in the second one uses it. The corrected run has
 * these statements in between. They may use two new events: `recorded` follows the upload, and
 * `event` has not been recorded.
 */
#define RACES_WITHOUT(...)                \
    do {                                  \
        cudaEvent_t recorded, event;      \
        cudaEventCreate(&recorded);       \
        cudaEventCreate(&event);          \
        UPLOAD(first);                    \
        cudaEventRecord(recorded, first); \
        if (fixed) {                      \
            __VA_ARGS__;                  \
        }                                 \
        LAUNCH(fill, second, device, 1);  \
        cudaDeviceSynchronize();          \
        cudaEventDestroy(recorded);       \
        cudaEventDestroy(event);          \
    } while (0)
