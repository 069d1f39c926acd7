/* What the scenarios of deep mode share. Their kernels are real, and the stand-in interprets them. */
#pragma once

#include "tests/scenarios/scenario.h"

#include <stdint.h>

#define HAS_OWN_KERNELS

template <class Body> __global__ void run(Body body)
{
    body((int)(blockIdx.x * blockDim.x + threadIdx.x));
}

#define BODY [=] __device__(int i)

template <class Item> Item *zeros(size_t count)
{
    Item *items = NULL;
    REQUIRE(cudaMalloc(&items, count * sizeof *items) == cudaSuccess);
    cudaMemset(items, 0, count * sizeof *items);
    return items;
}

/* Prints a digest of the items, which must be the same with and without checks, and frees them. */
template <class Item> void finish(Item *items, size_t count)
{
    unsigned char *bytes = (unsigned char *)malloc(count * sizeof *items);
    uint64_t digest = 0;
    REQUIRE(cudaMemcpy(bytes, items, count * sizeof *items, cudaMemcpyDeviceToHost) == cudaSuccess);
    for (size_t i = 0; i < count * sizeof *items; i++)
        digest = digest * 1000003 + bytes[i];
    printf("%lx\n", digest);
    free(bytes);
    cudaFree(items);
}
