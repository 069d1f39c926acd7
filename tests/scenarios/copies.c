/* Bad copies, and the count of good ones. */
#include "tests/scenarios/api.h"

#include <sys/mman.h>

static char host[1 << 16];

SCENARIO(traffic_in_every_direction)
{
    // totals allocations=2 frees=2 copies=6 launches=3
    // traffic host>device=3/3000 device>device=1/500 device>host=2/200
    // peak device0=3000
    float *first, *second;
    cudaMalloc(OUT(first), 1000);
    cudaMalloc(OUT(second), 2000);
    for (int i = 0; i < 3; i++) {
        memset(host, i, 1000);
        cudaMemcpy(first, host, 1000, cudaMemcpyHostToDevice);
        LAUNCH(fill, 0, first, 1);
    }
    cudaMemcpy(second + 375, first, 500, cudaMemcpyDeviceToDevice);
    cudaMemcpy(host + 1000, second + 400, 100, cudaMemcpyDeviceToHost);
    cudaMemcpy(host + 2000, first + 225, 100, cudaMemcpyDeviceToHost);
    REQUIRE(host[1099] == 2 && host[2099] == 2);
    cudaFree(first);
    cudaFree(second);
}

SCENARIO(upload_overruns_its_block)
{
    char *block;
    cudaMalloc(OUT(block), 800); // allocated
    size_t size = fixed ? 800 : 808;
    cudaMemcpy(block, host, size, cudaMemcpyHostToDevice); // error out-of-bounds excess=8
    cudaFree(block);
}

SCENARIO(download_from_an_offset_overruns)
{
    char *block;
    cudaMalloc(OUT(block), 800);
    cudaMemcpy(block, host, 800, cudaMemcpyHostToDevice);
    char *from = block + (fixed ? 400 : 404);
    cudaMemcpy(host, from, 400, cudaMemcpyDeviceToHost); // error out-of-bounds side=source
    cudaFree(block);
}

SCENARIO(upload_to_freed_memory)
{
    char *neighbour, *block;
    cudaMalloc(OUT(neighbour), 1000);
    cudaMalloc(OUT(block), 1000); // allocated
    if (!fixed)
        cudaFree(block);                                      // freed
    cudaMemcpy(block + 8, host, 100, cudaMemcpyHostToDevice); // error use-after-free offset=8
    if (fixed)
        cudaFree(block);
    cudaFree(neighbour);
}

SCENARIO(device_memory_called_host)
{
    char *from, *to;
    cudaMalloc(OUT(from), 600); // allocated
    cudaMalloc(OUT(to), 600);
    cudaMemcpy(from, host, 600, cudaMemcpyHostToDevice);
    enum cudaMemcpyKind kind = fixed ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice;
    cudaMemcpy(to, from, 600, kind); // error copy-direction reason=not-host
    cudaFree(to);
    cudaFree(from);
}

#ifdef HAS_CUDA_API

SCENARIO(host_memory_called_device)
{
    char *block;
    cudaMalloc(OUT(block), 600);
    enum cudaMemcpyKind kind = fixed ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToDevice;
    cudaMemcpy(block, host, 600, kind); // error copy-direction reason=not-device
    cudaFree(block);
}

SCENARIO(copy_begins_at_the_end)
{
    char *block;
    cudaMalloc(OUT(block), 1000);
    char *to = block + (fixed ? 992 : 1000);
    cudaMemcpy(to, host, 8, cudaMemcpyHostToDevice); // error out-of-bounds excess=8
    cudaFree(block);
}

SCENARIO(copy_begins_before_the_start)
{
    char *block;
    cudaMalloc(OUT(block), 1000);
    char *to = block - (fixed ? 0 : 8);
    cudaMemcpy(to, host, 100, cudaMemcpyHostToDevice); // error out-of-bounds reason=underrun
    cudaFree(block);
}

SCENARIO(pinned_and_managed_memory_stand_on_either_side)
{
    // traffic pinned>device=1/100 managed>pinned=1/100 device>managed=1/100 host>pinned=1/100
    char *device, *pinned, *managed;
    cudaMalloc(OUT(device), 100);
    cudaHostAlloc(OUT(pinned), 100, 0);
    cudaMallocManaged(OUT(managed), 100, cudaMemAttachGlobal);
    cudaMemcpy(pinned, host, 100, cudaMemcpyDefault);
    cudaMemcpy(device, pinned, 100, cudaMemcpyDeviceToDevice);
    cudaMemcpy(managed, device, 100, cudaMemcpyDeviceToHost);
    cudaMemcpy(pinned, managed, 100, cudaMemcpyHostToDevice);
    cudaFree(managed);
    cudaFreeHost(pinned);
    cudaFree(device);
}

SCENARIO(pinned_source_is_too_short)
{
    char *device, *pinned;
    cudaMalloc(OUT(device), 2000);
    cudaHostAlloc(OUT(pinned), fixed ? 2000 : 1000, 0);               // allocated
    cudaMemcpyAsync(device, pinned, 2000, cudaMemcpyHostToDevice, 0); // error out-of-bounds
    cudaDeviceSynchronize();
    cudaFreeHost(pinned);
    cudaFree(device);
}

SCENARIO(upload_from_freed_pinned_memory)
{
    char *device, *neighbour, *pinned;
    cudaMalloc(OUT(device), 1000);
    cudaHostAlloc(OUT(neighbour), 1000, 0);
    cudaHostAlloc(OUT(pinned), 1000, 0);
    if (!fixed)
        cudaFreeHost(pinned);                                 // freed
    cudaMemcpy(device, pinned, 1000, cudaMemcpyHostToDevice); // error use-after-free space=pinned
    if (fixed)
        cudaFreeHost(pinned);
    cudaFreeHost(neighbour);
    cudaFree(device);
}

SCENARIO(freed_addresses_become_host_memory)
{
    // options quarantine=0
    char *device, *pinned, *registered = (char *)aligned_alloc(65536, 65536);
    cudaMalloc(OUT(device), 1000);
    cudaHostRegister(registered, 65536, 0);
    cudaHostUnregister(registered);
    cudaMemcpy(device, registered, 1000, cudaMemcpyHostToDevice);
    cudaHostAlloc(OUT(pinned), 4 << 20, 0);
    cudaFreeHost(pinned);
    REQUIRE(mmap(pinned, 65536, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == pinned);
    cudaMemcpy(device, pinned, 1000, cudaMemcpyHostToDevice);
    cudaFree(device);
    free(registered);
}

SCENARIO(memset_overruns)
{
    char *block;
    cudaMalloc(OUT(block), 1000);
    cudaMemset(block, 0, fixed ? 1000 : 4000); // error out-of-bounds excess=3000
    cudaFree(block);
}

SCENARIO(pitched_copy_has_a_row_too_many)
{
    // traffic host>device=1/3000
    char *block;
    size_t pitch, rows = fixed ? 10 : 11;
    cudaMallocPitch(OUT(block), &pitch, 300, 10);
    cudaMemcpy2D(block, pitch, host, 300, 300, rows, cudaMemcpyHostToDevice); // error out-of-bounds
    cudaFree(block);
}

SCENARIO(last_row_needs_no_padding)
{
    char *block;
    cudaMalloc(OUT(block), 9 * 512 + 300);
    cudaMemset2D(block, 512, 0, fixed ? 300 : 301, 10); // error out-of-bounds excess=1
    cudaFree(block);
}

SCENARIO(copy_leaves_its_array)
{
    // traffic host>device=1/1024
    struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    cudaArray_t array;
    cudaMallocArray(&array, &format, 16, 16, 0); // allocated
    size_t rows = fixed ? 16 : 17;
    enum cudaMemcpyKind up = cudaMemcpyHostToDevice;
    cudaMemcpy2DToArray(array, 0, 0, host, 64, 64, rows, up); // error out-of-bounds reason=array
    cudaFreeArray(array);
}

DEVICE_VARIABLE float table[100];

SCENARIO(copy_overruns_a_module_variable)
{
    // totals allocations=0 copies=1
    void *address;
    cudaGetSymbolAddress(&address, SYMBOL(table));
    size_t size = fixed ? 400 : 404;
    cudaMemcpy(address, host, size, cudaMemcpyHostToDevice); // error out-of-bounds label=table
}

SCENARIO(two_gpus)
{
    // traffic device>device=1/700
    // peak device0=700 device1=900
    skip_without_two_gpus();
    void *first, *second;
    cudaMalloc(&first, 700);
    cudaMemset(first, 0, 700);
    cudaSetDevice(1);
    cudaMalloc(&second, 900); // error leak device=1
    cudaMemcpyPeer(second, 1, first, 0, 700);
    if (fixed)
        cudaFree(second);
    cudaDeviceReset();
    cudaSetDevice(0);
    REQUIRE(cudaFree(first) == cudaSuccess);
}

#endif
