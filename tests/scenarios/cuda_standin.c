/* What only the stand-in driver can be made to do. */
#include "tests/scenarios/api.h"
#include "tests/scenarios/cuda_context.h"

#include <cuda.h>
#include <pthread.h>
#include <unistd.h>

static float pageable[256], *pinned, *device;

SCENARIO(kernels_handle_is_used_again_after_a_reset)
{
    struct CUfunc_st kernel = {"_Z5firstll", 1024, {8, 8}};
    long number = 0;
    cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&number, &number}, NULL);
    cudaDeviceReset();
    cudaSetDevice(0);
    kernel = (struct CUfunc_st){"_Z6secondPf", 1024, {8}};
    cudaMalloc(OUT(device), 1024);
    void *arguments[] = {&(float *){fixed ? device : pageable}, (void *)1};
    cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL); // warning device-accessed-host
}

SCENARIO(pageable_memory_is_the_device_side)
{
    if (fixed)
        setenv("STANDIN_HMM", "1", 1);
    cudaMemset(pageable, 0, sizeof pageable); // error copy-direction
}

#if CUDA_VERSION >= 12050
SCENARIO(green_stream_does_not_wait_for_the_legacy_one)
{
    CUgreenCtx green;
    CUstream stream;
    cuGreenCtxCreate(&green, NULL, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0);
    cudaHostAlloc(OUT(pinned), 1024, 0);
    cudaMalloc(OUT(device), 1024);
    cudaMemcpyAsync(device, pinned, 1024, cudaMemcpyHostToDevice, stream); // earlier
    if (fixed)
        cudaDeviceSynchronize();
    LAUNCH(fill, NULL, device, 1); // warning stream-race
    cuStreamDestroy(stream);
    cuGreenCtxDestroy(green);
}
#endif

#if CUDA_VERSION >= 12040
SCENARIO(green_context_takes_the_primary_one_along)
{
    CUgreenCtx green;
    cuGreenCtxCreate(&green, NULL, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    cudaMalloc(OUT(device), 100);
    if (!fixed)
        cuDevicePrimaryCtxRelease(0);
    cuGreenCtxDestroy(green);
    cudaFree(device); // error invalid-free reason=reset
}
#endif

#if CUDA_VERSION >= 13000
SCENARIO(discard_and_prefetch)
{
    CUdeviceptr block;
    CUmemLocation gpu = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    cuMemAllocManaged(&block, 4096, CU_MEM_ATTACH_GLOBAL);
    cuMemDiscardAndPrefetchBatchAsync(&block, &(size_t){4096}, 1, &gpu, &(size_t){0}, 1, 0, NULL);
    cuMemFree(block);
}
#endif

SCENARIO(copy_with_attributes_overruns)
{
    CUresult (*copy)(void *, void *, size_t, void *, CUstream);
    cuGetProcAddress("cuMemcpyWithAttributesAsync", (void **)&copy, 13020, 0, NULL);
    cudaMalloc(OUT(device), 100);
    copy(device, pageable, fixed ? 100 : 104, NULL, NULL); // error out-of-bounds excess=4
}

void standin_when_context_ends(void (*act)(void));

static void *(*other_work)(void *);
static pthread_t other_thread;

static void let_the_other_thread_work(void)
{
    pthread_create(&other_thread, NULL, other_work, NULL);
    usleep(100000);
}

/* Has another thread begin the work at a moment when spacesan has not heard of the end yet. */
static void when_a_context_ends(void *(*work)(void *))
{
    other_work = work;
    standin_when_context_ends(let_the_other_thread_work);
}

static void *allocate_pinned(void *unused)
{
    REQUIRE(cuMemAllocHost((void **)&pinned, 1024) == CUDA_SUCCESS);
    return unused;
}

SCENARIO(another_thread_gets_the_addresses_of_a_released_context)
{
    CUcontext context;
    cuDevicePrimaryCtxRetain(&context, 1);
    cuCtxSetCurrent(context);
    allocate_pinned(NULL);
    cuMemFreeHost(pinned);
    when_a_context_ends(allocate_pinned);
    cuDevicePrimaryCtxRelease(1);
    pthread_join(other_thread, NULL);
    cudaSetDevice(0);
    REQUIRE(cuMemFreeHost(pinned) == CUDA_SUCCESS);
}

static void *allocate_in_a_new_context(void *unused)
{
    (void)unused;
    CUcontext context = create_context();
    allocate_pinned(NULL);
    return context;
}

SCENARIO(another_thread_gets_the_handle_of_a_destroyed_context)
{
    void *first = allocate_in_a_new_context(NULL), *second = NULL;
    cuMemFreeHost(pinned);
    when_a_context_ends(allocate_in_a_new_context);
    cuCtxDestroy(first);
    pthread_join(other_thread, &second);
    REQUIRE(second == first);
    cuCtxSetCurrent(second);
    REQUIRE(cuMemFreeHost(pinned) == CUDA_SUCCESS);
    cuCtxDestroy(second);
}
