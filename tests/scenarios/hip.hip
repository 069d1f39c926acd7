/* What only HIP has, or has in its own way. */
#include "tests/scenarios/api.h"

#include <dlfcn.h>
#include <hip/hip_ext.h>

static char host[4096];
__device__ float weights[100];

static int release()
{
    int version = 0;
    hipRuntimeGetVersion(&version);
    return version / 10000000;
}

SCENARIO(nested_entry_points_count_once)
{
    // totals allocations=0 copies=2
    hipMemcpyToSymbolAsync(weights, host, 400, 0, hipMemcpyHostToDevice, 0);
    hipMemcpyFromSymbol(host, weights, 8, fixed ? 392 : 396); // error out-of-bounds label=weights
}

SCENARIO(last_error_is_the_programs)
{
    char *block;
    hipMalloc(&block, 100);
    hipMemcpy(block, host, 100, hipMemcpyHostToDevice);
    printf("%d ", hipGetLastError());
    printf("%d ", hipSetDevice(99));
    printf("%d ", hipMemcpy(block, host, 100, hipMemcpyHostToDevice));
    printf("%d ", hipGetLastError());
    printf("%d ", hipMemcpy(block, host, 100, (hipMemcpyKind)77));
    printf("%d ", hipGetLastError());
    printf("%d ", hipMallocAsync((void **)NULL, 100, 0));
    printf("%d ", hipGetLastError());
    hipFree(block);
}

SCENARIO(allocated_by_a_function_that_was_looked_up)
{
    Dl_info runtime;
    dladdr((void *)dlsym(RTLD_DEFAULT, "hipInit"), &runtime);
    void *library = dlopen(runtime.dli_fname, RTLD_NOW);
    auto allocate = (hipError_t(*)(void **, size_t))dlsym(library, "hipMalloc");
    auto resolve = (hipError_t(*)(const char *, void *, int, uint64_t, void *))dlsym(library, "hipGetProcAddress");
    auto deallocate = (hipError_t(*)(void *))dlsym(library, "hipFree");
    if (resolve)
        REQUIRE(resolve("hipFree", &deallocate, 600, 0, NULL) == hipSuccess);
    void *block;
    allocate(&block, 700); // error leak bytes=700
    if (fixed)
        deallocate(block);
}

SCENARIO(module_launches)
{
    // totals launches=3
    hipModule_t module;
    hipFunction_t function;
    float *block;
    REQUIRE(hipModuleLoad(&module, getenv("MODULE")) == hipSuccess);
    hipModuleGetFunction(&function, module, "scale");
    hipMalloc(&block, 1024);
    struct {
        float factor;
        float *data;
    } packed = {2, block};
    size_t size = sizeof packed;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    void *arguments[] = {&packed.factor, &packed.data};
    hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, 0, arguments, NULL);
    packed.data = fixed ? block : (float *)host;
    auto launch = hipExtModuleLaunchKernel;
    launch(function, 64, 1, 1, 64, 1, 1, 0, 0, NULL, extra, 0, 0, 0); // warning device-accessed-host argument=1
    hipExtLaunchKernelGGL(fill, 1, 64, 0, 0, NULL, NULL, 0, block, 64);
    hipDeviceSynchronize();
    hipFree(block);
    hipModuleUnload(module);
}

SCENARIO(volume_has_a_slice_too_many)
{
    // traffic host>device=1/192
    hipMemcpy3DParms copy = {};
    hipMalloc3D(&copy.dstPtr, make_hipExtent(16, 4, 3));
    copy.srcPtr = make_hipPitchedPtr(host, 16, 16, 4);
    copy.extent = make_hipExtent(16, 4, fixed ? 3 : 4);
    copy.kind = hipMemcpyHostToDevice;
    hipMemcpy3D(&copy); // error out-of-bounds
    hipFree(copy.dstPtr.ptr);
}

SCENARIO(driver_style_copy_has_a_row_too_many)
{
    // traffic host>device=1/640
    hip_Memcpy2D copy = {};
    hipMalloc(&copy.dstDevice, 640);
    copy.srcMemoryType = (hipMemoryType)(release() < 6 ? 0 : 1);
    copy.dstMemoryType = (hipMemoryType)(release() < 6 ? 1 : 2);
    copy.srcHost = host;
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes = 64;
    copy.Height = fixed ? 10 : 11;
    hipMemcpyParam2D(&copy); // error out-of-bounds excess=64
    hipFree(copy.dstDevice);
}

SCENARIO(nodes_are_added_cloned_and_changed)
{
    // traffic host>device=2/500
    char *first, *second;
    hipGraph_t graph, clone;
    hipGraphNode_t node, twin;
    hipGraphExec_t executable;
    hipMalloc(&first, 400);
    hipMalloc(&second, 400); // allocated
    hipGraphCreate(&graph, 0);
    hipGraphAddMemcpyNode1D(&node, graph, NULL, 0, first, host, 100, hipMemcpyHostToDevice);
    hipGraphClone(&clone, graph);
    hipGraphNodeFindInClone(&twin, node, clone);
    hipGraphMemcpyNodeSetParams1D(twin, first, host, 200, hipMemcpyHostToDevice);
    hipGraphInstantiate(&executable, clone, NULL, NULL, 0);
    hipGraphLaunch(executable, 0);
    hipDeviceSynchronize();
    hipGraphExecMemcpyNodeSetParams1D(executable, twin, second, host, 300, hipMemcpyHostToDevice);
    hipFree(fixed ? first : second); // freed
    hipGraphLaunch(executable, 0);   // error use-after-free
    hipDeviceSynchronize();
    hipGraphExecDestroy(executable);
    hipGraphDestroy(clone);
    hipGraphDestroy(graph);
    hipFree(fixed ? second : first);
}

SCENARIO(virtual_memory_stays_mapped)
{
    // peak device0=65536
    if (release() < 6)
        exit(SKIPPED); /* ROCm 5.2 has the functions, and nothing behind them */
    struct {
        int type, handle_type, location_type, device;
        void *rest[2];
    } properties = {1, 0, 1, 0};
    void *address, *physical;
    auto handle = (hipMemGenericAllocationHandle_t *)&physical;
    REQUIRE(hipMemAddressReserve(&address, 65536, 0, NULL, 0) == hipSuccess);
    REQUIRE(hipMemCreate(handle, 65536, (hipMemAllocationProp *)&properties, 0) == hipSuccess);
    hipMemMap(address, 65536, 0, *handle, 0); // error leak bytes=65536
    if (fixed) {
        hipMemUnmap(address, 65536);
        hipMemRelease(*handle);
        hipMemAddressFree(address, 65536);
    }
}

SCENARIO(launch_bounds_are_those_of_this_gpu)
{
    hipModule_t module;
    hipFunction_t function;
    REQUIRE(hipModuleLoad(&module, getenv("MODULE")) == hipSuccess);
    hipModuleGetFunction(&function, module, "bounded");
    unsigned threads = fixed ? 256 : 512;
    hipModuleLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, 0, NULL, NULL); // error invalid-launch limit=256
    hipDeviceSynchronize();
    hipModuleUnload(module);
}

SCENARIO(memset_of_a_volume_skips_the_rest_of_each_slice)
{
    char *block;
    hipMalloc(&block, 64 * 8 * 2);
    hipMemset3D(make_hipPitchedPtr(block, 64, 16, 8), 0, make_hipExtent(16, 2, fixed ? 2 : 3)); // error out-of-bounds
    hipFree(block);
}

/* One stream is left out of the capture's end. */
SCENARIO(capture_fails_before_an_allocation)
{
    static hipStream_t origin;
    static hipGraph_t graph;
    static float *block, *later;
    hipMalloc(&block, 1024);
    hipStreamCreate(&origin);
    hipStreamBeginCapture(origin, hipStreamCaptureModeThreadLocal);
    hipMemsetAsync(block, 0, 4, origin);
    hipStreamQuery(origin); /* which a capture forbids */
    REQUIRE(hipStreamEndCapture(origin, &graph) != hipSuccess || release() < 6);
    hipGetLastError();
    hipMalloc(&later, 1024);
}

/* The first end is refused for a stream that has not joined, and the capture goes on. */
SCENARIO(capture_goes_on_after_a_failed_end)
{
    // totals memsets=0
    static hipStream_t origin, other;
    static hipEvent_t event;
    static hipGraph_t graph;
    static float *block;
    hipMalloc(&block, 1024);
    hipStreamCreate(&origin);
    hipStreamCreate(&other);
    hipEventCreate(&event);
    hipStreamBeginCapture(origin, hipStreamCaptureModeRelaxed);
    hipMemsetAsync(block, 0, 4, origin);
    hipEventRecord(event, origin);
    hipStreamWaitEvent(other, event, 0);
    hipMemsetAsync(block, 0, 4, other);
    hipMemsetAsync(block, 0, 4, origin);
    REQUIRE(hipStreamEndCapture(origin, &graph) == hipErrorStreamCaptureUnjoined);
    REQUIRE(hipGetLastError() == hipErrorStreamCaptureUnjoined);
    hipStreamCaptureStatus status;
    hipStreamIsCapturing(origin, &status);
    REQUIRE(status == hipStreamCaptureStatusActive);
    hipMemsetAsync(block, 0, 4, origin);
}

SCENARIO(rocm7_kernel_of_a_library_is_given_pageable_memory)
{
    if (release() < 7)
        exit(SKIPPED);
    typedef hipError_t any(...);
    void *library, *kernel;
    float factor = 2, *block;
    ((any *)dlsym(RTLD_DEFAULT, "hipLibraryLoadFromFile"))(&library, getenv("MODULE"), 0L, 0L, 0L, 0L, 0L, 0L);
    ((any *)dlsym(RTLD_DEFAULT, "hipLibraryGetKernel"))(&kernel, library, "scale");
    hipMalloc(&block, 1024);
    float *data = fixed ? block : (float *)host;
    void *given[] = {&factor, &data};
    hipModuleLaunchKernel((hipFunction_t)kernel, 1, 1, 1, 64, 1, 1, 0, 0, given, NULL); // warning device-accessed-host
    hipDeviceSynchronize();
    hipFree(block);
    ((any *)dlsym(RTLD_DEFAULT, "hipLibraryUnload"))(library);
}
