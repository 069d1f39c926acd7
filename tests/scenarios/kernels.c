/* What kernels are given, and what they do with it. */
#include "tests/scenarios/api.h"

static float host[1024];

SCENARIO(kernel_is_given_freed_memory)
{
    float *neighbour, *scratch;
    cudaMalloc(OUT(neighbour), 1000);
    cudaMalloc(OUT(scratch), 1000); // allocated
    if (!fixed)
        cudaFree(scratch);            // freed
    LAUNCH(fill, 0, scratch + 16, 1); // alarm use-after-free offset=64
    cudaDeviceSynchronize();
    if (fixed)
        cudaFree(scratch);
    cudaFree(neighbour);
}

SCENARIO(download_of_what_nothing_wrote)
{
    float *result, *spare;
    cudaMalloc(OUT(result), 128);
    cudaMalloc(OUT(spare), 128); // allocated
    LAUNCH(fill, 0, result, 32);
    cudaMemcpy(host, fixed ? result : spare, 128, cudaMemcpyDeviceToHost); // warning uninitialized-read
    cudaFree(spare);
    cudaFree(result);
}

SCENARIO(download_of_the_half_that_was_not_uploaded)
{
    float *block;
    cudaMalloc(OUT(block), 256);
    cudaMemcpy(block, host, fixed ? 256 : 128, cudaMemcpyHostToDevice);
    cudaMemcpy(host, block + 32, 128, cudaMemcpyDeviceToHost); // warning uninitialized-read offset=128
    cudaFree(block);
}

SCENARIO(array_is_passed_from_in_front)
{
    float *block;
    cudaMalloc(OUT(block), 4);
    LAUNCH(poke, 0, block - 1, 1);
    cudaMemcpy(host, block, 4, cudaMemcpyDeviceToHost);
    cudaFree(block);
}

SCENARIO(download_of_poison)
{
    // options mode=strict
    float *block;
    cudaMalloc(OUT(block), 256);
    LAUNCH(fill, 0, block, fixed ? 64 : 32);
    cudaMemcpy(host, block + 32, 128, cudaMemcpyDeviceToHost); // warning uninitialized-read reason=poison
    REQUIRE(fixed || host[0] != host[0]);
    cudaFree(block);
}

SCENARIO(kernel_writes_one_past_the_end)
{
    // options mode=strict
    float *block;
    cudaMalloc(OUT(block), 1000); // allocated
    LAUNCH(fill, 0, block, 250);
    cudaDeviceSynchronize();
    LAUNCH(poke, 0, block, fixed ? 249 : 250); // error out-of-bounds behind=0
    cudaDeviceSynchronize();
    LAUNCH(fill, 0, block, 250);
    cudaFree(block);
}

SCENARIO(kernel_writes_to_a_reused_address)
{
    // options mode=strict:guard_pages=0
    float *stale, *fresh;
    cudaMalloc(OUT(stale), 1000);
    cudaFree(stale); // freed
    cudaMalloc(OUT(fresh), 1000);
    LAUNCH(poke, 0, fixed ? fresh : stale, 3); // error use-after-free offset=12
    cudaDeviceSynchronize();
    cudaFree(fresh);
}

SCENARIO(second_free_of_a_quarantined_block)
{
    // options mode=strict
    void *first, *second;
    cudaMalloc(&first, 1000);
    cudaFree(first); // freed
    cudaMalloc(&second, 1000);
    if (!fixed)
        cudaFree(first); // error double-free
    cudaFree(second);
}

SCENARIO(halt_at_the_first_error)
{
    // options halt_on_error=1:mode=strict
    void *block;
    cudaMalloc(&block, 1000);
    cudaFree(block);
    if (!fixed) {
        cudaFree(block); // error double-free
        cudaFree(host);
    }
}

#ifdef HAS_CUDA_API
SCENARIO(red_zone_begins_right_behind_an_odd_size)
{
    // options mode=strict
    char *text;
    cudaHostAlloc(OUT(text), 3, 0);
    REQUIRE(text[2] == 0);
    text[fixed ? 2 : 3] = 1;
    cudaFreeHost(text); // error out-of-bounds behind=0
}

static float *on_device(size_t size)
{
    float *block;
    cudaMalloc(OUT(block), size);
    return block;
}

SCENARIO(host_reads_device_memory)
{
    volatile float *block;
    if (fixed)
        cudaMallocManaged(OUT(block), 400, cudaMemAttachGlobal);
    else
        cudaMalloc(OUT(block), 400); // allocated
    host[0] = block[3];              // error host-accessed-device access=read offset=12
    cudaFree((void *)block);
}

SCENARIO(host_writes_freed_device_memory)
{
    float *neighbour = on_device(400), *block = on_device(400);
    cudaFree(block);               // freed
    (fixed ? host : block)[1] = 1; // error use-after-free access=wrote
    cudaFree(neighbour);
}

SCENARIO(kernel_is_given_pageable_memory)
{
    float *device = on_device(400);
    LAUNCH(fill, 0, fixed ? device : host, 100); // error device-accessed-host argument=0
    cudaDeviceSynchronize();
    cudaFree(device);
}

SCENARIO(pageable_argument_is_never_followed)
{
    float *device = on_device(400);
    LAUNCH(fill, 0, fixed ? device : host, 0); // warning device-accessed-host
    cudaFree(device);
}

SCENARIO(number_looks_like_an_address)
{
    float *device = on_device(400);
    LAUNCH(poke, 0, (float *)((size_t)device - (size_t)host * sizeof(float)), (long)host);
    cudaFree(device);
}

SCENARIO(struct_carries_host_and_stale_addresses)
{
    struct view first = {host, on_device(512)}, second = {on_device(512), first.data};
    cudaFree(second.record);
    LAUNCH(visit, 0, first);
    LAUNCH(visit, 0, second);
    LAUNCH(fill, 0, first.data + 128, 0);
    cudaFree(first.data);
}

SCENARIO(host_view_among_innocent_ones)
{
    struct view good = {host, on_device(400)}, bad = {host, (float *)malloc(400)};
    LAUNCH(visit, 0, good);
    cudaDeviceSynchronize();
    LAUNCH(visit, 0, good);
    LAUNCH(visit, 0, *(fixed ? &good : &bad)); // error device-accessed-host member_offset=8
    LAUNCH(visit, 0, good);
    cudaDeviceSynchronize();
    cudaMemcpy(host, good.data, fixed ? 4 : 4000, cudaMemcpyDeviceToHost); /* follows from the fault */
    cudaFree(good.data);
}

SCENARIO(host_view_late_in_a_long_run)
{
    struct view good = {host, on_device(400)}, bad = {host, (float *)malloc(400)};
    for (int i = 0; i < 20000; i++)
        LAUNCH(visit, 0, good);
    cudaDeviceSynchronize();
    LAUNCH(visit, 0, *(fixed ? &good : &bad)); // error device-accessed-host member_offset=8
    cudaDeviceSynchronize();
    cudaFree(good.data);
}

SCENARIO(kernel_is_given_ever_other_pageable_memory)
{
    float *device = on_device(400);
    for (volatile int i = 0; i < 60; i++)
        LAUNCH(fill, 0, (fixed ? device : host) + i / 3, 0); // warning device-accessed-host count=60
    cudaDeviceSynchronize();
    cudaFree(device);
}

SCENARIO(functor_in_constant_memory)
{
    float *device = on_device(400);
    struct view view = {NULL, fixed ? device : host};
    cudaMemcpyToSymbol(SYMBOL(constant_view), &view, sizeof view, 0, cudaMemcpyHostToDevice);
    LAUNCH(visit_constant, 0, ); // error device-accessed-host functor_offset=8
    cudaDeviceSynchronize();
    cudaFree(device);
}

SCENARIO(functor_in_a_buffer)
{
    float *device = on_device(400), *buffer = on_device(400);
    struct view view = {NULL, fixed ? device : host};
    cudaMemcpy(buffer, &view, sizeof view, cudaMemcpyHostToDevice);
    LAUNCH(visit_staged, 0, (struct view *)buffer); // error device-accessed-host functor_offset=8
    cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost);
    cudaFree(buffer);
    cudaFree(device);
}

SCENARIO(table_names_a_freed_row)
{
    // options mode=strict
    struct view view = {NULL, on_device(400)};
    float *table = on_device(400);
    cudaMemcpy(table, &view, sizeof view, cudaMemcpyHostToDevice);
    if (!fixed)
        cudaFree(view.data);                       // freed
    LAUNCH(visit_staged, 0, (struct view *)table); // error use-after-free
    cudaDeviceSynchronize();
    if (fixed)
        cudaFree(view.data);
    cudaFree(table);
}

SCENARIO(breadcrumbs_name_the_wild_index)
{
    // options mode=strict
    float *data = on_device(128);
    LAUNCH(poke, 0, data, 1);
    LAUNCH(poke, 0, data, fixed ? 3 : 1L << 36); // error kernel-fault rivals=None
    LAUNCH(poke, 0, data, 2);
    cudaDeviceSynchronize();
    cudaFree(data);
}

SCENARIO(fence_names_the_wild_index)
{
    // options fence=1
    float *data = on_device(128);
    LAUNCH(poke, 0, data, 1);
    LAUNCH(poke, 0, data, fixed ? 3 : 1L << 36); // error kernel-fault rivals=None
    LAUNCH(poke, 0, data, 2);
    cudaFree(data);
}

SCENARIO(wild_index_has_rivals)
{
    float *data = on_device(128);
    for (int i = 0; i < 5; i++)
        LAUNCH(fill, 0, data, 1);
    LAUNCH(poke, 0, data, fixed ? 3 : 1L << 36); // error kernel-fault rivals=1
    if (cudaDeviceSynchronize() == cudaSuccess)
        cudaFree(data);
}

SCENARIO(guard_page_traps_a_read)
{
    // options mode=strict:exact_end=1
    float *data = on_device(360);           // allocated
    LAUNCH(peek, 0, data, fixed ? 89 : 90); // error kernel-fault reason=guard-page
    cudaDeviceSynchronize();
    cudaFree(data);
}

SCENARIO(guard_page_is_one_of_several)
{
    // options mode=strict:exact_end=1
    float *out = on_device(16), *data = on_device(360);
    LAUNCH(pick, 0, out, data, fixed ? 89 : 90); // error kernel-fault guarded_blocks=several size=None
    cudaDeviceSynchronize();
    cudaFree(data);
    cudaFree(out);
}

SCENARIO(kernel_writes_in_front_of_managed_memory)
{
    // options mode=strict
    float *block;
    cudaMallocManaged(OUT(block), 1000, cudaMemAttachGlobal);
    LAUNCH(poke, 0, block, fixed ? 0 : -1); // error out-of-bounds before=4
    cudaFree(block);
}

SCENARIO(host_writes_behind_pinned_memory)
{
    // options mode=strict
    char *block;
    cudaHostAlloc(OUT(block), 1001, 0);
    block[fixed ? 1000 : 1001] = 0;
    cudaFreeHost(block); // error out-of-bounds reason=changed-unseen
}

SCENARIO(pinned_memory_given_to_libc)
{
    // options mode=strict
    void *block;
    cudaHostAlloc(&block, 1000, 0); // allocated
    if (fixed)
        cudaFreeHost(block);
    else
        free(block); // error mismatched-free
}

SCENARIO(too_much_shared_memory)
{
    LAUNCH_AS(fill, 1, 32, fixed ? 1024 : 100000, 0, NULL, 0); // error invalid-launch asked=100000
    cudaFree(on_device(4));
}

SCENARIO(too_many_threads)
{
    LAUNCH_AS(fill, 1, fixed ? 1024 : 2048, 0, 0, NULL, 0); // error invalid-launch asked=2048 limit=1024
    cudaFree(on_device(4));
}

SCENARIO(launch_bounds_exceeded)
{
    float *data = on_device(4);
    LAUNCH_AS(poke, 1, fixed ? 256 : 512, 0, 0, data, 0); // error invalid-launch asked=512 limit=256
    cudaFree(data);
}

SCENARIO(kernel_on_the_other_gpu)
{
    skip_without_two_gpus();
    float *data = on_device(400);
    cudaSetDevice(1);
    if (fixed)
        REQUIRE(cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
    LAUNCH(fill, 0, data, 1); // alarm wrong-device
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess || !fixed);
    cudaFree(data);
}

#endif
