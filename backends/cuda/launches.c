/* Hooks on kernel launches. */
#include "backends/cuda/driver.h"

#include "core/launches.h"

#define LAUNCH_SHAPE                                                                             \
    (CUfunction, kernel), (unsigned, grid_x), (unsigned, grid_y), (unsigned, grid_z),            \
        (unsigned, block_x), (unsigned, block_y), (unsigned, block_z), (unsigned, shared_bytes), \
        (CUstream, stream), (void **, arguments)

#define LAUNCH_BODY(queue, count, ...)                     \
    {                                                      \
        cuda_use_stream(call, queue);                      \
        CUresult result = FORWARD(ARGUMENTS(__VA_ARGS__)); \
        launches_made(call, count, cuda_outcome(result));  \
        return result;                                     \
    }
#define LAUNCH_HOOK(name, queue, ...) \
    CUDA_TWINS(name, _ptsz, __VA_ARGS__) LAUNCH_BODY(queue, 1, __VA_ARGS__)
#define OLD_LAUNCH_HOOK(name, queue, count, ...) \
    CUDA_HOOK(name, __VA_ARGS__) LAUNCH_BODY(queue, count, __VA_ARGS__)

LAUNCH_HOOK(cuLaunchKernel, stream, LAUNCH_SHAPE, (void **, extra))
LAUNCH_HOOK(cuLaunchCooperativeKernel, stream, LAUNCH_SHAPE)
LAUNCH_HOOK(cuLaunchKernelEx, config ? config->hStream : NULL, (const CUlaunchConfig *, config),
            (CUfunction, kernel), (void **, arguments), (void **, extra))

OLD_LAUNCH_HOOK(cuLaunchCooperativeKernelMultiDevice, NULL, count, (CUDA_LAUNCH_PARAMS *, launches),
                (unsigned, count), (unsigned, flags))
OLD_LAUNCH_HOOK(cuLaunch, NULL, 1, (CUfunction, kernel))
OLD_LAUNCH_HOOK(cuLaunchGrid, NULL, 1, (CUfunction, kernel), (int, width), (int, height))
OLD_LAUNCH_HOOK(cuLaunchGridAsync, stream, 1, (CUfunction, kernel), (int, width), (int, height),
                (CUstream, stream))
