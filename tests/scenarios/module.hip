/* A kernel that a scenario loads from a file. */
#include <hip/hip_runtime.h>

extern "C" __global__ void scale(float factor, float *data)
{
    data[threadIdx.x] *= factor;
}

/* The bundle lists gfx1030 first, and the GPU is a gfx90a. */
#ifdef __gfx90a__
#define MOST_THREADS 256
#else
#define MOST_THREADS 64
#endif

extern "C" __global__ void __launch_bounds__(MOST_THREADS) bounded()
{
}
