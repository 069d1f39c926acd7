/* Does what its arguments say, each ACTION or ACTION=VALUE, in their order. */
#include "backends/api/spacesan.h"
#include "tests/scenarios/api.h"

#include <cuda.h>
#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

static char host[1 << 22];
static const char *label;

static void leak_buffer(size_t size)
{
    void *lost;
    cudaMalloc(&lost, size);
    if (label)
        spacesan_label(lost, label);
}

static void leak_halo(size_t size)
{
    void *halo;
    cudaMalloc(&halo, size);
}

static void leak_from_depth(size_t depth)
{
    if (depth)
        leak_from_depth(depth - 1);
    else
        leak_halo(1);
}

static void upload(size_t size)
{
    float *block;
    cudaMalloc(OUT(block), size);
    cudaMemcpy(block, host, size, cudaMemcpyHostToDevice);
    LAUNCH(fill, 0, block, 1);
    cudaFree(block);
}

static void free_twice(void)
{
    void *twice;
    cudaMalloc(&twice, 100);
    cudaFree(twice);
    cudaFree(twice);
}

static void ask_too_much(void)
{
    void *never;
    cudaMalloc(&never, (size_t)1 << 40);
}

static void prefetch(size_t size)
{
    void *managed;
    cudaMallocManaged(&managed, size, cudaMemAttachGlobal);
    CUresult (*call)(void *, size_t, int, CUstream) =
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemPrefetchAsync");
    REQUIRE(call(managed, size, 1, NULL) == CUDA_SUCCESS);
    cudaFree(managed);
}

static void launch_from_many_stacks(int depth)
{
    if (depth) {
        launch_from_many_stacks(depth - 1);
        launch_from_many_stacks(depth - 1);
    } else {
        LAUNCH(fill, 0, (float *)host, 0);
    }
}

static void print_pointer_queries_after(size_t rounds)
{
    while (rounds--)
        launch_from_many_stacks(8);
    _Atomic long *queries = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin_pointer_queries");
    printf("%ld\n", *queries);
}

/* One site passes a host address, and then addresses at which nothing is mapped. */
static void launch_with_unmapped(size_t count, void *first)
{
    for (size_t i = 0; i <= count; i++)
        LAUNCH(fill, 0, i ? (float *)((uintptr_t)sbrk(0) + (i << 20)) : first, 0);
}

/* The second half of the heap that it gains is pinned, if that is asked for. */
static void launch_with_heap(size_t count, bool pins)
{
    enum { STRIDE = 4096 };
    char *heap = sbrk((intptr_t)(2 * count * STRIDE));
    if (pins)
        cudaHostRegister(heap + count * STRIDE, count * STRIDE, 0);
    for (size_t i = 0; i < 2 * count; i++)
        LAUNCH(fill, 0, (float *)(heap + i * STRIDE), 0);
    if (pins)
        cudaHostUnregister(heap + count * STRIDE);
}

/* Each line of input makes it hold more, and is echoed once that is done. */
static void grow(void)
{
    for (char line[80]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        leak_halo(1000);
        fputs(line, stdout);
    }
}

static void list(void)
{
    spacesan_print_configuration();
    spacesan_print_records(SPACESAN_DEVICE, 1);
}

#define ACTION(name) if (strcmp(action, name) == 0)

int main(int argc, char **argv)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    for (int i = 1; i < argc; i++) {
        char *value = argv[i];
        const char *action = strsep(&value, "=");
        size_t number = value ? strtoul(value, NULL, 10) : 0;
        ACTION("label") label = value;
        ACTION("leak") leak_buffer(number);
        ACTION("halo") leak_halo(number);
        ACTION("deep") leak_from_depth(number);
        ACTION("host-leak") label = strdup("lost"), label = strdup("kept");
        ACTION("upload") upload(number);
        ACTION("prefetch") prefetch(number);
        ACTION("free-twice") free_twice();
        ACTION("too-much") ask_too_much();
        ACTION("queries") print_pointer_queries_after(number);
        ACTION("host-then-unmapped") launch_with_unmapped(number, host);
        ACTION("unmapped") launch_with_unmapped(number, NULL);
        ACTION("heap") launch_with_heap(number, false);
        ACTION("half-pinned-heap") launch_with_heap(number, true);
        ACTION("grow") grow();
        ACTION("pause") usleep(1000 * number);
        ACTION("list") list();
        ACTION("report") spacesan_report(value);
        ACTION("only-rank") argc = rank && strtoul(rank, NULL, 10) == number ? argc : i;
        ACTION("signal") raise((int)number);
        ACTION("status") return (int)number;
    }
    return 0;
}
