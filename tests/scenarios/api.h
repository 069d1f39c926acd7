/* The API that scenarios are written in, on each back end. */
#pragma once

#include "tests/scenarios/scenario.h"

#if defined(_OPENMP)
#include "tests/scenarios/api_openmp.h"
#elif defined(__HIPCC__)
#include "tests/scenarios/api_hip.h"
#elif !defined(__CUDACC__)
#include "tests/scenarios/api_standin.h"
#endif

#ifndef _OPENMP
#define HAS_STREAMS /* and all else that OpenMP cannot express */
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)

#define DEVICE_VARIABLE __device__
#define SYMBOL(name) name
#define LAUNCH_FILL(stream, out, count) fill<<<1, 256, 0, stream>>>(out, count)

static __global__ void fill(float *out, int count)
{
    if ((int)threadIdx.x < count)
        out[threadIdx.x] = 1;
}

#endif

/* C has no overloads that take a float **. */
#define OUT(pointer) ((void **)&(pointer))
