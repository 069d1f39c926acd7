/*
 * The part of the CUDA runtime that the scenarios use, over the stand-in driver. NVIDIA's own
 * needs the driver's private tables. ROUTE in the environment chooses how it reaches the driver.
 */
#include "tests/standins/cuda/runtime.h"

#include <dlfcn.h>

#ifndef LINKED
void *cudart_resolve(const char *name, const char *symbol)
{
    const char *route = getenv("ROUTE") ? getenv("ROUTE") : "resolver";
    bool global = strcmp(route, "default-scope") == 0;
    static _Atomic(void *) opened;
    if (!opened)
        opened = dlopen("libcuda.so.1", RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
    void *driver = opened;
    void *address = NULL;
    if (global || strcmp(route, "dlsym") == 0)
        return dlsym(global ? RTLD_DEFAULT : driver, symbol);
    if (strcmp(route, "old-resolver") == 0) {
        __typeof__(&cuGetProcAddress) resolver = dlsym(driver, "cuGetProcAddress");
        resolver(name, &address, 11080, 0);
        return address;
    }
    /* Like NVIDIA's runtime, ask the resolver for itself first. */
    __typeof__(&cuGetProcAddress_v2) resolver = dlsym(driver, "cuGetProcAddress_v2");
    resolver("cuGetProcAddress", &address, 12000, 0, NULL);
    resolver = address;
    bool per_thread = strcmp(route, "per-thread") == 0;
    resolver(name, &address, 12000, per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : 0,
             NULL);
    return address;
}
#endif

_Thread_local int cudart_device;
bool cudart_is_unloading;
static _Thread_local cudaError_t last_error;
static _Atomic bool has_context;

cudaError_t cudart_noted(cudaError_t error)
{
    last_error = error ? error : last_error;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

static void unload(void)
{
    cudart_is_unloading = true;
}

static CUcontext __cudart_retain(int device)
{
    static bool started;
    if (!started) /* later than a static object's constructor, so it runs before the destructor */
        atexit(unload);
    started = true;
    CUcontext context = NULL;
    DRIVER(cuDevicePrimaryCtxRetain, )(&context, device);
    has_context = true;
    return context;
}

void __cudart_start(void)
{
    if (cudart_has_binaries && !has_context) {
        DRIVER(cuInit, )(0);
        __cudart_retain(cudart_device);
    }
}

cudaError_t cudaSetDevice(int device)
{
    cudart_device = device;
    CUcontext context = __cudart_retain(device);
    return CALL(cuCtxSetCurrent, , context);
}

cudaError_t cudaDeviceReset(void)
{
    cudaError_t error = CALL(cuDevicePrimaryCtxReset, _v2, cudart_device);
    has_context = false;
    return error;
}

cudaError_t cudaFree(void *address)
{
    return cudart_is_unloading ? cudaErrorCudartUnloading
                               : CALL(cuMemFree, _v2, (CUdeviceptr)address);
}

#ifndef LINKED /* or each program that links this would import the driver's function */
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *address)
{
    return CALL(cuIpcGetMemHandle, , (CUipcMemHandle *)handle, (CUdeviceptr)address);
}
#endif

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    CUdeviceptr target = (CUdeviceptr)to, source = (CUdeviceptr)from;
    if (kind == cudaMemcpyHostToDevice)
        return CALL(cuMemcpyHtoDAsync, _v2, target, from, size, stream);
    if (kind == cudaMemcpyDeviceToHost)
        return CALL(cuMemcpyDtoHAsync, _v2, to, source, size, stream);
    if (kind == cudaMemcpyDeviceToDevice)
        return CALL(cuMemcpyDtoDAsync, _v2, target, source, size, stream);
    return CALL(cuMemcpyAsync, , target, source, size, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    CUdeviceptr target = (CUdeviceptr)to, source = (CUdeviceptr)from;
    if (kind == cudaMemcpyHostToDevice)
        return CALL(cuMemcpyHtoD, _v2, target, from, size);
    if (kind == cudaMemcpyDeviceToHost)
        return CALL(cuMemcpyDtoH, _v2, to, source, size);
    if (kind == cudaMemcpyDeviceToDevice)
        return CALL(cuMemcpyDtoD, _v2, target, source, size);
    return CALL(cuMemcpy, , target, source, size);
}

/* These two only upload. */
static CUDA_MEMCPY3D upload(const void *from, size_t pitch, size_t width, size_t height)
{
    return (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = from,
                           .srcPitch = pitch,
                           .WidthInBytes = width,
                           .Height = height,
                           .Depth = 1};
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    CUDA_MEMCPY3D copy = upload(from, from_pitch, width, height);
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = (CUdeviceptr)to;
    copy.dstPitch = to_pitch;
    return CALL(cuMemcpy3D, _v2, &copy);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind)
{
    CUDA_MEMCPY3D copy = upload(from, pitch, width, height);
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = (CUarray)to;
    return CALL(cuMemcpy3D, _v2, &copy);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = {width, height, 0, CU_AD_FORMAT_FLOAT, 1, flags};
    return CALL(cuArray3DCreate, _v2, (CUarray *)array, &shape);
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
    return __cudart_variable(symbol, RESULT(address), NULL);
}

/* It only uploads. */
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    CUdeviceptr address = 0;
    cudaError_t error = __cudart_variable(symbol, &address, NULL);
    return error ? error : CALL(cuMemcpyHtoD, _v2, address + offset, from, size);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    CUcontext context = NULL;
    (void)CALL(cuDevicePrimaryCtxRetain, , &context, peer);
    return CALL(cuCtxEnablePeerAccess, , context, flags);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                    const struct cudaResourceDesc *viewed,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    CUDA_RESOURCE_DESC array = {CU_RESOURCE_TYPE_ARRAY,
                                .res.array.hArray = (CUarray)viewed->res.array.array};
    return CALL(cuTexObjectCreate, , texture, &array, NULL, NULL);
}

/* clang-format off */
PLAIN(cudaGetDeviceCount, (int *count), cuDeviceGetCount, , count)
PLAIN(cudaDeviceSynchronize, (void), cuCtxSynchronize, , )
PLAIN(cudaMalloc, (void **at, size_t size), cuMemAlloc, _v2, RESULT(at), size)
PLAIN(cudaMallocPitch, (void **at, size_t *pitch, size_t width, size_t height),
      cuMemAllocPitch, _v2, RESULT(at), pitch, width, height, 4)
PLAIN(cudaMallocManaged, (void **at, size_t size, unsigned flags),
      cuMemAllocManaged, , RESULT(at), size, flags)
PLAIN(cudaHostAlloc, (void **at, size_t size, unsigned flags), cuMemHostAlloc, , at, size, flags)
PLAIN(cudaFreeHost, (void *at), cuMemFreeHost, , at)
PLAIN(cudaHostRegister, (void *at, size_t size, unsigned flags),
      cuMemHostRegister, _v2, at, size, flags)
PLAIN(cudaHostUnregister, (void *at), cuMemHostUnregister, , at)
PLAIN(cudaMallocAsync, (void **at, size_t size, cudaStream_t stream),
      cuMemAllocAsync, , RESULT(at), size, stream)
PLAIN(cudaFreeAsync, (void *at, cudaStream_t stream), cuMemFreeAsync, , POINTER(at), stream)
PLAIN(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t size),
      cuMemcpyPeer, , POINTER(to), NULL, POINTER(from), NULL, size)
PLAIN(cudaMemset, (void *to, int value, size_t size), cuMemsetD8, _v2, POINTER(to), value, size)
PLAIN(cudaMemsetAsync, (void *to, int value, size_t size, cudaStream_t stream),
      cuMemsetD8Async, , POINTER(to), value, size, stream)
PLAIN(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
      cuMemsetD2D8Async, , POINTER(to), pitch, value, width, height, NULL)
PLAIN(cudaFreeArray, (cudaArray_t array), cuArrayDestroy, , (CUarray)array)
PLAIN(cudaDestroyTextureObject, (cudaTextureObject_t texture), cuTexObjectDestroy, , texture)
PLAIN(cudaStreamCreateWithFlags, (cudaStream_t *stream, unsigned flags), cuStreamCreate, , stream, flags)
PLAIN(cudaStreamDestroy, (cudaStream_t stream), cuStreamDestroy, _v2, stream)
PLAIN(cudaStreamSynchronize, (cudaStream_t stream), cuStreamSynchronize, , stream)
PLAIN(cudaEventCreate, (cudaEvent_t *event), cuEventCreate, , event, 0)
PLAIN(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), cuEventRecord, , event, stream)
PLAIN(cudaEventSynchronize, (cudaEvent_t event), cuEventSynchronize, , event)
PLAIN(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
      cuStreamWaitEvent, , stream, event, flags)
PLAIN(cudaEventDestroy, (cudaEvent_t event), cuEventDestroy, _v2, event)
PLAIN(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
      cuLaunchHostFunc, , stream, function, data)
PLAIN(cudaLaunchKernel, (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                         cudaStream_t stream),
      cuLaunchKernel, , __cudart_kernel(kernel), SHAPE(grid, block), shared, stream, arguments, NULL)
PLAIN(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
      cuStreamBeginCapture, _v2, stream, (CUstreamCaptureMode)mode)
PLAIN(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph), cuStreamEndCapture, , stream, graph)
PLAIN(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *executable, cudaGraph_t graph,
                                      unsigned long long flags),
      cuGraphInstantiateWithFlags, , executable, graph, flags)
PLAIN(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream),
      cuGraphLaunch, , executable, stream)
PLAIN(cudaGraphExecDestroy, (cudaGraphExec_t executable), cuGraphExecDestroy, , executable)
PLAIN(cudaGraphDestroy, (cudaGraph_t graph), cuGraphDestroy, , graph)
/* clang-format on */
