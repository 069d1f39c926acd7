/* The hooks on launches. See cuda_hooks.h. */
#include "tests/scenarios/cuda_hooks.h"

#define ONE_THREAD 1, 1, 1, 1, 1, 1, 0

static CUstream streams[2];

SCENARIO(each_launch_is_given_freed_memory)
{
    // totals launches=3
    CUdeviceptr neighbour = new_block(1000), block = new_block(1000);
    void **arguments = FILL_ARGUMENTS(block);
    cuStreamCreate(&streams[0], 0);
    CUDA_LAUNCH_PARAMS launch = {FILL, ONE_THREAD, streams[0], arguments};
    if (!fixed)
        cuMemFree_v2(block);
    cuLaunchKernelEx(&(CUlaunchConfig){ONE_THREAD}, FILL, arguments, NULL); // alarm use-after-free
    cuLaunchCooperativeKernel(FILL, ONE_THREAD, NULL, arguments);           // alarm use-after-free
    cuLaunchCooperativeKernelMultiDevice(&launch, 1, 0);                    // alarm use-after-free
    cuCtxSynchronize();
    if (fixed)
        cuMemFree_v2(block);
    cuMemFree_v2(neighbour);
}

SCENARIO(each_cooperative_grid_is_too_large)
{
    unsigned grid = fixed ? 8 : 9;
    void **arguments = fill_arguments(NULL, 0);
    CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    CUlaunchConfig config = {grid, 1, 1, 1, 1, 1, .attrs = &cooperative, .numAttrs = 1};
    cuLaunchKernelEx(&config, FILL, arguments, NULL);                         // error invalid-launch asked=9 limit=8
    cuLaunchCooperativeKernel(FILL, grid, 1, 1, 1, 1, 1, 0, NULL, arguments); // error invalid-launch asked=9 limit=8
}

SCENARIO(launch_on_two_gpus_gives_each_its_own_memory)
{
    // totals launches=2
    CUdeviceptr blocks[2];
    for (int device = 1; device >= 0; device--) {
        cudaSetDevice(device);
        cuStreamCreate(&streams[device], 0);
        blocks[device] = new_block(100);
    }
    CUDA_LAUNCH_PARAMS launches[] = {{FILL, ONE_THREAD, streams[0], FILL_ARGUMENTS(blocks[0])},
                                     {FILL, ONE_THREAD, streams[1], FILL_ARGUMENTS(blocks[fixed])}};
    cuLaunchCooperativeKernelMultiDevice(launches, 2, 0); // alarm wrong-device
    for (int device = 0; device < 2; device++)
        cuStreamSynchronize(streams[device]);
    for (int device = 0; device < 2; device++)
        cuMemFree_v2(blocks[device]);
}

static void set_arguments(CUdeviceptr block)
{
    SUCCEEDS(cuParamSetv(FILL, 0, &block, sizeof block));
    SUCCEEDS(cuParamSetv(FILL, sizeof block, &(int){1}, sizeof(int)));
}

SCENARIO(each_old_launch_may_write_anywhere)
{
    // totals launches=3
    UNWRITTEN_WITHOUT(set_arguments(block), cuLaunch(FILL));                      // warning uninitialized-read
    UNWRITTEN_WITHOUT(set_arguments(block), cuLaunchGrid(FILL, 1, 1));            // warning uninitialized-read
    UNWRITTEN_WITHOUT(set_arguments(block), cuLaunchGridAsync(FILL, 1, 1, NULL)); // warning uninitialized-read
}

/* Launches a kernel that takes numbers, and gives its handle to one that takes a pointer. */
static CUfunction handle_used_again(CUresult (*unload)(void))
{
    static struct CUfunc_st kernels[2], *kernel = kernels;
    *kernel = (struct CUfunc_st){"_Z5firstll", 1024, {8, 8}};
    cuLaunchKernel(kernel, ONE_THREAD, NULL, poke_arguments(NULL, 0), NULL);
    SUCCEEDS(unload());
    *kernel = (struct CUfunc_st){"_Z6secondPf", 1024, {8}};
    return kernel++;
}

static CUresult unload_module(void)
{
    return cuModuleUnload((CUmodule)streams);
}

static CUresult unload_library(void)
{
    return cuLibraryUnload((CUlibrary)streams);
}

SCENARIO(kernels_handle_is_used_again_after_each_unloading)
{
    static float pageable[25];
    CUdeviceptr block = new_block(100);
    void *arguments[] = {&(float *){fixed ? (float *)block : pageable}, (void *)1};
    CUfunction kernel = handle_used_again(unload_module);
    cuLaunchKernel(kernel, ONE_THREAD, NULL, arguments, NULL); // warning device-accessed-host
    kernel = handle_used_again(unload_library);
    cuLaunchKernel(kernel, ONE_THREAD, NULL, arguments, NULL); // warning device-accessed-host
    cuMemFree_v2(block);
}
