/* A kernel that a scenario loads from a file. */
#include <hip/hip_runtime.h>

extern "C" __global__ void scale(float factor, float *data)
{
    data[threadIdx.x] *= factor;
}
