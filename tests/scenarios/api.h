/* The API that scenarios are written in, on each back end. */
#pragma once

#include "tests/scenarios/scenario.h"

/* Like a Kokkos View, it carries a host address that kernels leave alone. */
struct view {
    void *record;
    float *data;
};

#if defined(_OPENMP)
#include "tests/scenarios/api_openmp.h"
#elif defined(__HIPCC__)
#include "tests/scenarios/api_hip.h"
#elif !defined(__CUDACC__)
#include "tests/scenarios/api_standin.h"
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#include "tests/scenarios/kernels.h"
#endif

#ifndef _OPENMP
#define HAS_CUDA_API /* streams, memsets, and all else that OpenMP cannot express */
#define LAUNCH(kernel, stream, ...) LAUNCH_AS(kernel, 1, 256, 0, stream, __VA_ARGS__)

static inline void skip_without_two_gpus(void)
{
    int count = 0;
    cudaGetDeviceCount(&count);
    if (count < 2)
        exit(SKIPPED);
}
#endif

/* C has no overloads that take a float **. */
#define OUT(pointer) ((void **)&(pointer))
