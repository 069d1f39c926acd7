/* Defects in the shapes that real CUDA code has. Scenarios that only a GPU can run. */
#include "tests/scenarios/api.h"

#include <cublas_v2.h>
#include <thread>
#include <thrust/device_vector.h>
#include <vector>

template <class Body> static __global__ void each(Body body)
{
    body(blockIdx.x * blockDim.x + threadIdx.x);
}

template <class T> static __global__ void add(T *to, const T *from, int count)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        to[i] += from[i];
}

template <class T> static T *zeros(size_t count)
{
    T *block;
    cudaMalloc(&block, count * sizeof(T));
    cudaMemset(block, 0, count * sizeof(T));
    return block;
}

struct buffer {
    float *data;
    explicit buffer(size_t count) : data(zeros<float>(count))
    {
    }
    ~buffer()
    {
        cudaFree(data);
    }
};

SCENARIO(defect_temporary_owner)
{
    buffer sum(100), kept(100);
    const float *input = fixed ? kept.data : buffer(100).data;
    add<<<1, 64>>>(sum.data, input, 100); // alarm use-after-free argument=1
}

SCENARIO(defect_vector_has_grown)
{
    // options mode=strict
    thrust::device_vector<int> values(64, 1);
    int *raw = thrust::raw_pointer_cast(values.data());
    values.resize(4096);
    raw = fixed ? thrust::raw_pointer_cast(values.data()) : raw;
    each<<<1, 64>>>([=] __device__(int i) { raw[i] = i; }); // error use-after-free
    if (cudaDeviceSynchronize())
        exit(1);
}

SCENARIO(defect_lambda_captures_a_host_vector)
{
    std::vector<double> weights(64, 1);
    double *result = zeros<double>(64), *table = fixed ? result : weights.data();
    each<<<1, 64>>>([=] __device__(int i) { result[i] = table[i]; }); // error device-accessed-host
    cudaFree(result);
}

SCENARIO(defect_scalar_passed_by_address)
{
    buffer sum(1), step(1);
    float local = 1;
    add<<<1, 1>>>(sum.data, fixed ? step.data : &local, 1); // error device-accessed-host argument=1
}

SCENARIO(defect_unregistered_before_the_launch)
{
    buffer sum(1024);
    float *mapped = (float *)aligned_alloc(65536, 65536);
    cudaHostRegister(mapped, 65536, cudaHostRegisterMapped);
    if (!fixed)
        cudaHostUnregister(mapped);
    add<<<1, 64>>>(sum.data, mapped, 1024); // error device-accessed-host
    cudaDeviceSynchronize();
    cudaHostUnregister(mapped);
}

SCENARIO(defect_count_in_elements_not_bytes)
{
    // options mode=strict
    double *values;
    cudaMalloc(&values, fixed ? 50 * sizeof(double) : 50);
    each<<<1, 50>>>([=] __device__(int i) { values[i] = i; }); // error out-of-bounds
    cudaFree(values);
}

SCENARIO(defect_stencil_writes_in_front)
{
    // options mode=strict
    buffer grid(256);
    float *cells = grid.data + (fixed ? 1 : 0);
    each<<<1, 255>>>([=] __device__(int i) { cells[i - 1] = 0; }); // error out-of-bounds before=4
}

SCENARIO(defect_grid_rounded_up)
{
    // options mode=strict
    buffer values(1 << 20);
    float *data = values.data;
    each<<<(1 << 20) / 256 + !fixed, 256>>>([=] __device__(int i) { data[i] = 1; }); // error kernel-fault
}

SCENARIO(defect_pitched_row_too_many)
{
    // options mode=strict
    char *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 100, 30);
    each<<<1, fixed ? 30 : 31>>>([=] __device__(int y) { image[y * pitch] = 1; }); // error out-of-bounds
    cudaFree(image);
}

SCENARIO(defect_managed_written_after_its_free)
{
    // options mode=strict
    int *counter, *neighbour;
    cudaMallocManaged(&neighbour, 64);
    cudaMallocManaged(&counter, 64);
    if (!fixed)
        cudaFree(counter);
    each<<<1, 1>>>([=] __device__(int) { *counter = 1; }); // error use-after-free
    cudaFree(neighbour);
    if (fixed)
        cudaFree(counter);
}

SCENARIO(defect_library_is_given_freed_memory)
{
    // options mode=strict
    cublasHandle_t handle;
    cublasCreate(&handle);
    buffer y(1000), kept(1000);
    const float two = 2, *x = fixed ? kept.data : buffer(1000).data;
    cublasSaxpy(handle, 1000, &two, x, 1, y.data, 1); // alarm use-after-free
    cudaDeviceSynchronize();
    cublasDestroy(handle);
}

SCENARIO(defect_graph_updated_with_a_host_pointer)
{
    buffer first(64), second(64);
    float on_host[64], *target = first.data;
    int count = 64;
    void *arguments[] = {&target, &count};
    cudaKernelNodeParams shape = {(void *)fill, 1, 64, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, NULL, 0, &shape);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphLaunch(executable, 0);
    cudaDeviceSynchronize();
    target = fixed ? second.data : on_host;
    cudaGraphExecKernelNodeSetParams(executable, node, &shape);
    cudaGraphLaunch(executable, 0); // error device-accessed-host
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
}

SCENARIO(defect_memcpy_of_device_memory)
{
    buffer result(1000);
    std::vector<float> host(1000);
    volatile size_t size = 4000;
    if (fixed)
        cudaMemcpy(host.data(), result.data, size, cudaMemcpyDeviceToHost);
    else
        memmove(host.data(), result.data, size); // error host-accessed-device access=read
}

SCENARIO(defect_result_of_a_launch_that_failed)
{
    buffer values(64);
    fill<<<dim3(1, fixed ? 100 : 70000), 64>>>(values.data, 64); // error invalid-launch reason=grid limit=65535
}

SCENARIO(defect_cooperative_grid_too_large)
{
    buffer values(64);
    int count = 0;
    void *arguments[] = {&values.data, &count};
    int blocks = fixed ? 8 : 100000;
    cudaLaunchCooperativeKernel((void *)fill, blocks, 256, arguments); // error invalid-launch reason=cooperative
}

SCENARIO(defect_kernel_skips_its_output)
{
    // options mode=strict
    float host[64], *input = zeros<float>(64), *output;
    cudaMalloc(&output, sizeof host);
    cudaMemcpy(input, memset(host, 0, sizeof host), sizeof host, cudaMemcpyHostToDevice);
    each<<<1, 64>>>([=] __device__(int i) { (fixed ? output : input)[i] = input[i] + 1; });
    cudaMemcpy(host, output, sizeof host, cudaMemcpyDeviceToHost); // warning uninitialized-read
    cudaFree(output);
    cudaFree(input);
}

SCENARIO(defect_threads_share_no_stream)
{
    buffer input(1024), sum(1024);
    float *pinned;
    cudaMallocHost(&pinned, 4096);
    cudaDeviceSynchronize();
    cudaMemcpyAsync(input.data, pinned, 4096, cudaMemcpyHostToDevice, cudaStreamPerThread);
    if (fixed)
        cudaStreamSynchronize(cudaStreamPerThread);
    std::thread([&] {
        add<<<1, 64, 0, cudaStreamPerThread>>>(sum.data, input.data, 1024); // warning stream-race
        cudaStreamSynchronize(cudaStreamPerThread);
    }).join();
    cudaFreeHost(pinned);
}

SCENARIO(defect_download_after_a_stream_ordered_free)
{
    float host[64], *block;
    cudaMallocAsync(&block, sizeof host, 0);
    fill<<<1, 64>>>(block, 64);
    if (!fixed)
        cudaFreeAsync(block, 0);
    cudaMemcpyAsync(host, block, sizeof host, cudaMemcpyDeviceToHost, 0); // error use-after-free
    if (fixed)
        cudaFreeAsync(block, 0);
    cudaDeviceSynchronize();
}

SCENARIO(defect_negative_index_from_data)
{
    // options mode=strict
    buffer bins(256);
    float *histogram = bins.data;
    long *keys = zeros<long>(32), bad = fixed ? 5 : -(1L << 33);
    cudaMemcpy(keys + 7, &bad, sizeof bad, cudaMemcpyHostToDevice);
    fill<<<1, 256>>>(histogram, 256);
    each<<<1, 32>>>([=] __device__(int i) { atomicAdd(histogram + keys[i], 1); }); // error kernel-fault
    fill<<<1, 256>>>(histogram, 1);
    cudaFree(keys);
}

static __global__ void rotate(float *out, int last)
{
    __shared__ float tile[32];
    tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x < last ? threadIdx.x + 1 : 0];
}

/* Out of spacesan's sight, so it states no finding. */
SCENARIO(defect_shared_memory_overrun)
{
    buffer values(32);
    rotate<<<1, 32>>>(values.data, fixed ? 31 : 32);
}
