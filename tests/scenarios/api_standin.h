/* The CUDA runtime without nvcc, over the stand-in. */
#pragma once

#include "tests/standins/cuda/kernel.h"

#include <cuda_runtime_api.h>

#define DEVICE_VARIABLE
#define SYMBOL(name) &name
#define LAUNCH_AS(kernel, grid, block, shared_bytes, stream, ...)                                                  \
    cudaLaunchKernel(&kernel##_function, (dim3){grid, 1, 1}, (dim3){block, 1, 1}, kernel##_arguments(__VA_ARGS__), \
                     shared_bytes, stream)

#define KERNEL(name, ...) static const struct CUfunc_st name##_function __attribute__((unused)) = {__VA_ARGS__}
KERNEL(fill, "_Z4fillPfi", 1024, {8, 4});
KERNEL(poke, "_Z4pokePfl", 256, {8, 8});
KERNEL(peek, "_Z4peekPKfl", 1024, {8, 8});
KERNEL(pick, "_Z4pickPfPKfl", 1024, {8, 8, 8});
KERNEL(visit, "_Z5visit4view", 1024, {16});
KERNEL(visit_staged, "_Z12visit_stagedPK4view", 1024, {8});
KERNEL(visit_constant, "_Z14visit_constantv", 1024);

#define fill_arguments(out, count) ((void *[]){&(float *){out}, &(int){count}})
#define poke_arguments(base, index) ((void *[]){&(float *){base}, &(long){index}})
#define peek_arguments poke_arguments
#define pick_arguments(out, base, index) ((void *[]){&(float *){out}, &(float *){base}, &(long){index}})
#define visit_arguments(view) ((void *[]){&(view)})
#define visit_staged_arguments(view) ((void *[]){&(void *){view}})
#define visit_constant_arguments() NULL

static struct view constant_view __attribute__((unused));
