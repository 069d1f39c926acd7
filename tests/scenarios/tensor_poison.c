/*
 * A fresh tensor is filled on another stream than its own, with no wait. Its own stream is busy, so
 * strict mode's poison is late, and must not land on what the program has written.
 */
#include "tests/scenarios/api.h"
#include "tests/standins/torch/torch.h"

#include <cuda.h>

enum { SIZE = 512 };

static cudaStream_t own, side, third;
static cudaGraphExec_t executable;

static float *fresh_tensor(void)
{
    setenv("STANDIN_LATE_MEMSETS", "1", true);
    cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&third, cudaStreamNonBlocking);
    torch_set_stream(own);
    return torch_empty(SIZE);
}

static void require_filled(const float *tensor)
{
    float first = 0;
    cudaDeviceSynchronize();
    cudaMemcpy(&first, tensor, sizeof first, cudaMemcpyDeviceToHost);
    REQUIRE(first == 1);
}

/* The graph gets the tensor inside a struct and fills it. It may have an allocation of its own. */
static void capture_graph(float *tensor, bool allocates)
{
    cudaGraph_t graph;
    void *scratch;
    cudaStreamBeginCapture(third, cudaStreamCaptureModeGlobal);
    struct view view = {.data = tensor};
    LAUNCH(visit, third, view);
    if (allocates) {
        REQUIRE(cudaMallocAsync(&scratch, SIZE, third) == cudaSuccess);
        cudaFreeAsync(scratch, third);
    }
    REQUIRE(cudaStreamEndCapture(third, &graph) == cudaSuccess);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

SCENARIO(fresh_tensor_is_filled_by_a_kernel)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    LAUNCH(fill, side, tensor, 1);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_is_filled_by_a_written_value)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    cuStreamWriteValue32(side, (CUdeviceptr)tensor, 0x3f800000 /* 1.0f */, 0);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_is_filled_by_a_batch_of_written_values)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    CUstreamBatchMemOpParams write = {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)tensor}};
    write.writeValue.value = 0x3f800000; /* 1.0f */
    cuStreamBatchMemOp(side, 1, &write, 0);
    require_filled(tensor);
}

#if CUDA_VERSION >= 13000
SCENARIO(fresh_tensor_is_filled_by_a_batch_of_copies)
{
    // options mode=strict
    float *tensor = fresh_tensor(), one = 1;
    CUmemcpyAttributes attributes = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL};
    cuMemcpyBatchAsync(&(CUdeviceptr){(CUdeviceptr)tensor}, &(CUdeviceptr){(CUdeviceptr)&one}, &(size_t){sizeof one}, 1,
                       &attributes, &(size_t){0}, 1, side);
    require_filled(tensor);
}
#endif

SCENARIO(fresh_tensor_is_filled_from_the_other_gpu)
{
    // options mode=strict
    float *source, one = 1;
    cudaSetDevice(1);
    cudaMalloc((void **)&source, sizeof one);
    cudaMemcpy(source, &one, sizeof one, cudaMemcpyHostToDevice);
    cudaSetDevice(0);
    float *tensor = fresh_tensor();
    cudaSetDevice(1);
    cudaMemcpyPeer(tensor, 0, source, 1, sizeof one);
    cudaSetDevice(0);
    require_filled(tensor);
    cudaFree(source);
}

SCENARIO(fresh_tensor_is_filled_after_a_host_function)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    cudaLaunchHostFunc(own, do_nothing, NULL);
    LAUNCH(fill, side, tensor, 1);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_is_filled_after_its_stream_has_gone)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    cudaStreamDestroy(own);
    LAUNCH(fill, side, tensor, 1);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_is_filled_while_its_stream_is_captured)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    cudaGraph_t graph;
    cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal);
    LAUNCH(fill, side, tensor, 1);
    REQUIRE(cudaStreamEndCapture(own, &graph) == cudaSuccess);
    cudaGraphDestroy(graph);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_is_filled_by_a_graph)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    capture_graph(tensor, false);
    cudaGraphLaunch(executable, side);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_is_filled_by_a_graph_that_allocates)
{
    // options mode=strict
    float *tensor = fresh_tensor();
    capture_graph(tensor, true);
    cudaGraphLaunch(executable, side);
    require_filled(tensor);
}

SCENARIO(fresh_tensor_stands_in_for_that_of_a_graph)
{
    // options mode=strict:quarantine=0
    float *tensor = fresh_tensor();
    capture_graph(tensor, false);
    cudaGraphLaunch(executable, side);
    cudaDeviceSynchronize();
    torch_delete(tensor);
    REQUIRE(torch_empty(SIZE) == tensor);
    cudaGraphLaunch(executable, side);
    require_filled(tensor);
}
