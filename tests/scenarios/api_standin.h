/* The CUDA runtime without nvcc, over the stand-in. */
#pragma once

#include "tests/standins/cuda/kernel.h"

#include <cuda_runtime_api.h>

#define DEVICE_VARIABLE
#define SYMBOL(name) &name
#define LAUNCH_FILL(stream, out, count)                                                     \
    cudaLaunchKernel(&(struct CUfunc_st){"_Z4fillPfi"}, (dim3){1, 1, 1}, (dim3){256, 1, 1}, \
                     (void *[]){&(float *){out}, &(int){count}}, 0, stream)
