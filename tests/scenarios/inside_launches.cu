/* The ways in which a checked kernel can be launched and loaded. */
#include "tests/scenarios/inside.h"

#include <cuda.h>
#include <unistd.h>

__global__ void count_up(int *items, int count)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        items[i] += i;
}

static cudaGraph_t captured(cudaStream_t stream, int *items, int count)
{
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    count_up<<<1, 8, 0, stream>>>(items, count);
    cudaStreamEndCapture(stream, &graph);
    return graph;
}

SCENARIO(one_kernel_has_other_bounds_on_each_stream)
{
    int *small = zeros<int>(8), *large = zeros<int>(64);
    cudaStream_t first, second;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    for (int round = 0; round < 3; round++) {
        count_up<<<1, 8, 0, first>>>(large, 64);
        count_up<<<1, 8, 0, second>>>(small, fixed ? 8 : 64); // error out-of-bounds size=32
    }
    cudaStreamDestroy(first), cudaStreamDestroy(second);
    finish(small, 8), finish(large, 64);
}

SCENARIO(updated_graph_overruns)
{
    int *small = zeros<int>(8), *large = zeros<int>(64);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraph_t first = captured(stream, large, 64), second = captured(stream, small, fixed ? 8 : 9);
    cudaGraphExec_t replay;
    cudaGraphExecUpdateResultInfo verdict;
    REQUIRE(cudaGraphInstantiate(&replay, first) == cudaSuccess);
    cudaGraphLaunch(replay, stream);
    REQUIRE(cuGraphExecUpdate(replay, second, (CUgraphExecUpdateResultInfo *)&verdict) == CUDA_SUCCESS);
    cudaGraphLaunch(replay, stream); // error out-of-bounds size=32
    finish(small, 8), finish(large, 64);
    cudaGraphExecDestroy(replay), cudaGraphDestroy(first), cudaGraphDestroy(second);
    cudaStreamDestroy(stream);
}

SCENARIO(node_keeps_its_kernel_and_is_set_to_overrun)
{
    int *items = zeros<int>(8), count = fixed ? 8 : 9;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraph_t graph = captured(stream, items, 4);
    CUgraphNode node;
    size_t nodes = 1;
    CUDA_KERNEL_NODE_PARAMS before, after;
    cuGraphGetNodes(graph, &node, &nodes);
    cuGraphKernelNodeGetParams(node, &before);
    cudaGraphExec_t replay;
    REQUIRE(cudaGraphInstantiate(&replay, graph) == cudaSuccess);
    cuGraphKernelNodeGetParams(node, &after);
    REQUIRE(after.func == before.func && *(int *)after.kernelParams[1] == 4);
    void *arguments[] = {&items, &count};
    after.kernelParams = arguments;
    REQUIRE(cuGraphExecKernelNodeSetParams(replay, node, &after) == CUDA_SUCCESS);
    cudaGraphLaunch(replay, stream); // error out-of-bounds size=32
    finish(items, 8);
    cudaGraphExecDestroy(replay), cudaGraphDestroy(graph), cudaStreamDestroy(stream);
}

SCENARIO(nodes_are_set_around_an_update_that_overruns)
{
    int *small = zeros<int>(8), *large = zeros<int>(64);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraph_t graphs[2];
    for (int i = 0; i < 2; i++) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        count_up<<<1, 8, 0, stream>>>(large, 64);
        count_up<<<1, 8, 0, stream>>>(small, i == 0 || fixed ? 8 : 9);
        cudaStreamEndCapture(stream, &graphs[i]);
    }
    CUgraphNode nodes[2];
    size_t count = 2;
    CUDA_KERNEL_NODE_PARAMS parameters;
    cuGraphGetNodes(graphs[0], nodes, &count);
    cuGraphKernelNodeGetParams(nodes[0], &parameters);
    CUgraphNode first = nodes[*(int **)parameters.kernelParams[0] == large ? 0 : 1];
    cudaGraphExec_t replay;
    CUgraphExecUpdateResultInfo verdict;
    REQUIRE(cudaGraphInstantiate(&replay, graphs[0]) == cudaSuccess);
    cuGraphKernelNodeGetParams(first, &parameters);
    REQUIRE(cuGraphExecKernelNodeSetParams(replay, first, &parameters) == CUDA_SUCCESS);
    REQUIRE(cuGraphExecUpdate(replay, graphs[1], &verdict) == CUDA_SUCCESS);
    cuGraphKernelNodeGetParams(first, &parameters);
    REQUIRE(cuGraphExecKernelNodeSetParams(replay, first, &parameters) == CUDA_SUCCESS);
    cudaGraphLaunch(replay, stream); // error out-of-bounds size=32
    finish(small, 8), finish(large, 64);
    cudaGraphExecDestroy(replay), cudaGraphDestroy(graphs[0]), cudaGraphDestroy(graphs[1]);
    cudaStreamDestroy(stream);
}

SCENARIO(graph_follows_a_pointer_to_a_later_block)
{
    int **table = zeros<int *>(1);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    auto body = BODY
    {
        table[0][i] = i; // inside
    };
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    run<<<1, 8, 0, stream>>>(body);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&replay, graph);
    int *row = zeros<int>(fixed ? 8 : 7);
    cudaMemcpy(table, &row, sizeof row, cudaMemcpyHostToDevice);
    cudaGraphLaunch(replay, stream); // error out-of-bounds size=28
    finish(row, 7), cudaFree(table);
    cudaGraphExecDestroy(replay), cudaGraphDestroy(graph), cudaStreamDestroy(stream);
}

SCENARIO(cooperative_launch_overruns)
{
    int *items = zeros<int>(8), count = fixed ? 8 : 9;
    void *all[] = {&items, &count}, *kernel = (void *)count_up;
    cudaLaunchCooperativeKernel(kernel, 1, 8, all, 0, 0); // error out-of-bounds
    finish(items, 8);
}

SCENARIO(kernel_is_checked_again_after_a_reset)
{
    int *items = zeros<int>(8);
    count_up<<<1, 8>>>(items, 8);
    finish(items, 8);
    cudaDeviceReset();
    items = zeros<int>(8);
    count_up<<<1, 8>>>(items, fixed ? 8 : 9); // error out-of-bounds
    finish(items, 8);
}

__device__ int twice(int value)
{
    return 2 * value;
}
__device__ int (*operation)(int) = twice;

SCENARIO(kernel_with_a_function_pointer_runs_as_built)
{
    // totals launches=2 launches_checked=1
    int *items = zeros<int>(8);
    auto body = BODY
    {
        items[i] = operation ? i : twice(i) + (operation == twice);
        operation = twice;
    };
    run<<<1, 1>>>(body);
    count_up<<<1, 8>>>(items, 8);
    finish(items, 8);
}

/* ---- The driver's own ways of loading ---- */

#define HEAD ".version 7.0\n.target sm_70\n.address_size 64\n"
#define STORE ".func store(.param .u64 at)"

static const char kernel_text[] = HEAD ".extern " STORE ";\n"
                                       ".visible .entry mark(.param .u64 items, .param .u32 index) {\n"
                                       "  .reg .b64 a; .reg .b32 i; .param .u64 at;\n"
                                       "  ld.param.u64 a, [items]; ld.param.u32 i, [index];\n"
                                       "  mad.wide.u32 a, i, 4, a; st.param.u64 [at], a;\n"
                                       "  call store, (at); ret;\n}\n";
static const char store_text[] = HEAD ".visible " STORE " {\n"
                                      "  .reg .b64 a; ld.param.u64 a, [at]; st.u32 [a], 1; ret;\n}\n";
static const char whole_text[] = HEAD ".visible .entry mark(.param .u64 items, .param .u32 index) {\n"
                                      "  .reg .b64 a; .reg .b32 i;\n"
                                      "  ld.param.u64 a, [items]; ld.param.u32 i, [index];\n"
                                      "  mad.wide.u32 a, i, 4, a; st.u32 [a], 1; ret;\n}\n";

/* Its arguments come in one buffer. */
static void launch_mark(CUfunction function, int index)
{
    struct {
        int *items;
        int index;
    } packed = {zeros<int>(8), index};
    size_t size = 12;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    REQUIRE(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, NULL, extra) == CUDA_SUCCESS);
    finish(packed.items, 8);
}

static CUfunction mark_of(CUmodule module)
{
    CUfunction function = NULL;
    REQUIRE(cuModuleGetFunction(&function, module, "mark") == CUDA_SUCCESS);
    return function;
}

static const char *saved(const char *text)
{
    static char path[64];
    FILE *file = tmpfile();
    REQUIRE(file && fputs(text, file) >= 0 && fflush(file) == 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    return path;
}

SCENARIO(text_is_loaded_from_a_buffer_that_is_reused)
{
    CUmodule module;
    char *buffer = strdup(whole_text);
    cudaFree(NULL);
    REQUIRE(cuModuleLoadData(&module, buffer) == CUDA_SUCCESS);
    memset(buffer, '?', strlen(buffer));
    launch_mark(mark_of(module), fixed ? 7 : 8); // error out-of-bounds kernel=mark
    cuModuleUnload(module);
    free(buffer);
}

SCENARIO(modules_are_loaded_in_each_other_way)
{
    CUmodule module;
    cudaFree(NULL);
    for (int way = 0; way < 3; way++) {
        CUresult result = way == 0   ? cuModuleLoad(&module, saved(whole_text))
                          : way == 1 ? cuModuleLoadDataEx(&module, whole_text, 0, NULL, NULL)
                                     : cuModuleLoadFatBinary(&module, whole_text);
        REQUIRE(result == CUDA_SUCCESS);
        launch_mark(mark_of(module), fixed ? 7 : 8); // error out-of-bounds count=3
        cuModuleUnload(module);
    }
}

SCENARIO(library_gives_a_kernel_a_function_and_a_module)
{
    CUlibrary library;
    CUkernel kernel;
    CUmodule module;
    CUfunction functions[3];
    cudaFree(NULL);
    REQUIRE(!cuLibraryLoadFromFile(&library, saved(whole_text), NULL, NULL, 0, NULL, NULL, 0));
    REQUIRE(!cuLibraryGetKernel(&kernel, library, "mark") && !cuLibraryGetModule(&module, library));
    REQUIRE(!cuKernelGetFunction(&functions[0], kernel));
    functions[1] = (CUfunction)kernel;
    functions[2] = mark_of(module);
    for (CUfunction function : functions)
        launch_mark(function, fixed ? 7 : 8); // error out-of-bounds count=3
    cuLibraryUnload(library);
}

SCENARIO(linker_joins_two_texts)
{
    CUlinkState link;
    CUmodule module;
    void *image = NULL;
    size_t size = 0;
    cudaFree(NULL);
    REQUIRE(!cuLinkCreate(0, NULL, NULL, &link));
    REQUIRE(!cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)kernel_text, sizeof kernel_text, "", 0, NULL, NULL));
    REQUIRE(!cuLinkAddFile(link, CU_JIT_INPUT_PTX, saved(store_text), 0, NULL, NULL));
    REQUIRE(!cuLinkComplete(link, &image, &size) && !cuModuleLoadData(&module, image));
    cuLinkDestroy(link);
    launch_mark(mark_of(module), fixed ? 7 : 8); // error out-of-bounds
    cuModuleUnload(module);
}
