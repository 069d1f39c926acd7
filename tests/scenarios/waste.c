/* Legal and wasteful. A corrected run gets no advice. */
#include "tests/scenarios/api.h"

enum { COUNT = 1 << 17, BYTES = COUNT * sizeof(float) };
static float host[COUNT], other[COUNT];

static void vary(float *values, int seed)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)(i % 1000 + seed);
}

SCENARIO(waste_same_upload_again)
{
    // options content_hashes=1
    float *table, *result;
    cudaMalloc(OUT(table), BYTES);
    cudaMalloc(OUT(result), 128);
    vary(host, 0);
    for (int step = 0; step < 6; step++) {
        if (fixed)
            host[COUNT / 3] += 1;
        cudaMemcpy(table, host, BYTES, cudaMemcpyHostToDevice); // advice duplicate-copy count=4
        LAUNCH(fill, 0, table, 0);
        LAUNCH(fill, 0, result, 32);
        cudaDeviceSynchronize();
    }
    cudaFree(result);
    cudaFree(table);
}

SCENARIO(waste_is_not_an_upload_that_restores)
{
    float *state;
    cudaMalloc(OUT(state), BYTES);
    vary(host, 5);
    for (int step = 0; step < 10; step++) {
        cudaMemcpy(state, host, BYTES, cudaMemcpyHostToDevice);
        LAUNCH(fill, 0, state, 32);
        cudaDeviceSynchronize();
    }
    cudaFree(state);
}

SCENARIO(waste_is_not_several_arrays_of_zeros)
{
    float *arrays[6];
    for (int i = 0; i < 6; i++) {
        cudaMalloc(OUT(arrays[i]), BYTES);
        cudaMemcpy(arrays[i], i % 2 ? host : other, BYTES, cudaMemcpyHostToDevice);
        LAUNCH(fill, 0, arrays[i], 32);
    }
    cudaDeviceSynchronize();
    for (int i = 0; i < 6; i++)
        cudaFree(arrays[i]);
}

SCENARIO(waste_round_trip)
{
    // options content_hashes=1
    float *state;
    cudaMalloc(OUT(state), BYTES);
    cudaMemcpy(state, other, BYTES, cudaMemcpyHostToDevice);
    for (int step = 0; step < 4; step++) {
        LAUNCH(poke, 0, state, step);
        cudaMemcpy(host, state, BYTES, cudaMemcpyDeviceToHost); // earlier
        if (fixed)
            host[100] += 1;
        cudaMemcpy(state, host, BYTES, cudaMemcpyHostToDevice); // advice round-trip count=4
    }
    LAUNCH(poke, 0, state, 0);
    cudaDeviceSynchronize();
    cudaFree(state);
}

SCENARIO(waste_upload_that_nothing_reads)
{
    float *input, *result;
    cudaMalloc(OUT(input), BYTES);
    cudaMalloc(OUT(result), 128);
    for (int step = 0; step < 4; step++) {
        vary(host, step);
        cudaMemcpy(input, host, BYTES, cudaMemcpyHostToDevice); // advice unused-copy
        LAUNCH(fill, 0, fixed ? input : result, 32);
        cudaDeviceSynchronize();
    }
    LAUNCH(fill, 0, input, 32);
    cudaDeviceSynchronize();
    cudaFree(result);
    cudaFree(input);
}

SCENARIO(waste_block_that_nothing_uses)
{
    float *spare, *result;
    cudaMalloc(OUT(spare), 4 * BYTES); // advice unused-allocation
    cudaMalloc(OUT(result), 128);
    LAUNCH(fill, 0, fixed ? spare : result, 32);
    cudaDeviceSynchronize();
    cudaFree(result);
    cudaFree(spare);
}

SCENARIO(waste_allocation_in_a_loop)
{
    for (int step = 0; step < (fixed ? 3 : 150); step++) {
        float *scratch;
        cudaMalloc(OUT(scratch), 128); // advice allocation-churn count=149
        LAUNCH(fill, 0, scratch, 32);
        cudaFree(scratch);
    }
}

SCENARIO(waste_blocks_pile_up)
{
    float *kept[40];
    for (int step = 0; step < 40; step++) {
        if (!fixed || step < 20)
            cudaMalloc(OUT(kept[step]), 1 << 16); // advice growth step=65536
        LAUNCH(fill, 0, kept[fixed ? step % 20 : step], 1);
    }
    cudaDeviceSynchronize();
    for (int step = 0; step < (fixed ? 20 : 40); step++)
        cudaFree(kept[step]);
}

SCENARIO(waste_one_value_at_a_time)
{
    float *values;
    cudaMalloc(OUT(values), 2000);
    int each = fixed ? 500 : 1;
    for (int i = 0; i < 500; i += each)
        cudaMemcpy(values + i, host + i, 4 * each, cudaMemcpyHostToDevice); // advice small-copies
    LAUNCH(fill, 0, values, 32);
    cudaFree(values);
}

#ifdef HAS_CUDA_API
/* One wait for each step of real work is no waste. */
SCENARIO(waste_wait_for_each_value)
{
    float *values, *value;
    cudaMalloc(OUT(values), 1200);
    cudaHostAlloc(OUT(value), 4, 0);
    cudaMemset(values, 0, 1200);
    for (int i = 0; i < 300; i++) {
        for (int work = 0; fixed && work < 20; work++)
            LAUNCH(fill, 0, values, 1);
        cudaMemcpyAsync(value, values + i, 4, cudaMemcpyDeviceToHost, 0); // advice sync-in-loop
        cudaStreamSynchronize(0);
    }
    cudaFreeHost(value);
    cudaFree(values);
}

SCENARIO(waste_asynchronous_copy_of_pageable_memory)
{
    float *input, *pinned;
    cudaMalloc(OUT(input), BYTES);
    cudaHostAlloc(OUT(pinned), BYTES, 0);
    float *source = fixed ? pinned : host;
    for (int step = 0; step < 10; step++) {
        vary(source, step);
        cudaMemcpyAsync(input, source, BYTES, cudaMemcpyHostToDevice, 0); // advice pageable-async-copy
        LAUNCH(fill, 0, input, 32);
        cudaDeviceSynchronize();
    }
    cudaFreeHost(pinned);
    cudaFree(input);
}
#endif
