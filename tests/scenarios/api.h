/* The API that scenarios are written in, on each back end. */
#pragma once

#include "tests/scenarios/scenario.h"

#if defined(__CUDACC__)

#define DEVICE_VARIABLE __device__
#define SYMBOL(name) name
#define LAUNCH_FILL(stream, out, count) fill<<<1, 256, 0, stream>>>(out, count)

static __global__ void fill(float *out, int count)
{
    if ((int)threadIdx.x < count)
        out[threadIdx.x] = 1;
}

#else

#include "tests/standins/cuda/kernel.h"

#include <cuda_runtime_api.h>

#define DEVICE_VARIABLE
#define SYMBOL(name) &name
#define LAUNCH_FILL(stream, out, count)                                                     \
    cudaLaunchKernel(&(struct CUfunc_st){"_Z4fillPfi"}, (dim3){1, 1, 1}, (dim3){256, 1, 1}, \
                     (void *[]){&(float *){out}, &(int){count}}, 0, stream)

#endif

/* C has no overloads that take a float **. */
#define OUT(pointer) ((void **)&(pointer))
